// When each part of the page was changed. Nothing is measured here, so that a change costs little.
import { guard } from "../guard";
import { awaitFrame, forgetFrames, nowMs } from "./frames";
import { patch } from "./patch";

/** After this many changes for one frame, the page is left alone until that frame, and its texts tell what is new. */
const MAX_CHANGES = 200;
/** A place that is rewritten can be late by this much, and still be keeping its pace. */
const JITTER_MS = 100;

/** When a node was added, rewritten or loaded. */
export let drawnAt = new WeakMap<Node, number>();
/** When an attribute of an element changed. */
export const restyledAt = new WeakMap<Node, number>();
/** The last four times that an element's content was replaced or removed, the latest first. */
export let rewrittenAt: WeakMap<Node, number[]>;
/** With the closed ones, which their hosts do not give away. */
export const shadowRoots = new WeakMap<Element, ShadowRoot>();

export let lastChangedMs = 0;
/** The last change to the DOM itself, as opposed to an image that loaded or a scroll. */
export let mutatedMs = 0;
/** When there last were too many changes to follow. */
export let floodedMs = 0;
let changesInFrame = 0;
let observer: MutationObserver;
let onPainted: () => unknown;
const roots = new Set<Node>();

/** Notes that the page has changed, and gives the present time. */
export const changed = (): number => {
  if (roots.size && !changesInFrame++) awaitFrame(beginFrame, onPainted);
  return (lastChangedMs = nowMs());
};

/**
 * Whether a node is the latest turn of a clock, a ticker or a feed: of a place that is rewritten more
 * often than a view is for its spinner and its skeleton, and has not stopped.
 */
export const isTicking = (node: Node): boolean => {
  const [lastMs, , thirdMs, fourthMs] = rewrittenAt.get(node.parentNode!) || [];
  return (
    fourthMs! > 0 && (drawnAt.get(node) || floodedMs) >= lastMs! && nowMs() - lastMs! < lastMs! - thirdMs! + JITTER_MS
  );
};

const observe = (root: Node): void =>
  observer.observe(root, { subtree: true, childList: true, characterData: true, attributes: true });

const beginFrame = (): void => {
  if (changesInFrame > MAX_CHANGES) for (const root of roots) observe(root);
  changesInFrame = 0;
};

const onMutations = guard((records: MutationRecord[]) => {
  const changedMs = (mutatedMs = changed());
  for (const record of records) {
    if (++changesInFrame > MAX_CHANGES) {
      floodedMs = changedMs;
      return observer.disconnect();
    }
    const { type, target } = record;
    if (type == "attributes") restyledAt.set(target, changedMs);
    else {
      const isText = type == "characterData";
      const place = isText ? target.parentNode : target;
      if (place && (isText || record.removedNodes.length)) {
        const times = rewrittenAt.get(place) || [];
        if (times[0] != changedMs) rewrittenAt.set(place, [changedMs, ...times].slice(0, 4));
      }
      for (const node of isText || record.addedNodes[MAX_CHANGES] ? [target] : record.addedNodes)
        drawnAt.set(node, changedMs);
    }
  }
});

const drawn = (node: Node): void => void drawnAt.set(node, changed());
// A scroll brings other content into view, and the others draw it with no change to the DOM.
const onEvent = guard((event: Event) => (event.type == "scroll" ? changed() : drawn(event.target as Node)));

export const observeRoot = (root: Node): void => {
  if (!roots.has(root)) {
    roots.add(root);
    observe(root);
    for (const type of ["load", "error", "scroll"]) root.addEventListener(type, onEvent, true);
  }
};

/** `listener` is called after each frame that drew a change. */
export const startObserving = (listener: () => unknown): void => {
  onPainted = listener;
  forgetFrames();
  drawnAt = new WeakMap();
  rewrittenAt = new WeakMap();
  observeRoot(document);
};

export const stopObserving = (): void => {
  roots.clear();
  observer.disconnect();
};

export const prepareObserving = (): void => {
  observer = new MutationObserver(onMutations);
  patch(Element.prototype, "attachShadow", (root: ShadowRoot, host: Element) => void shadowRoots.set(host, root));
  patch(HTMLCanvasElement.prototype, "getContext", (_, canvas: Node) => drawn(canvas));
};
