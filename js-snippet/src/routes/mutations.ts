// When each part of the page was changed. Nothing is measured here, so that a change costs little.
import { guard } from "../guard";
import { awaitFrame, nowMs } from "./frames";
import { patch } from "./patch";

/** Beyond this many changes at once, all around them counts as changed, and the texts tell what is new. */
const MAX_CHANGES = 300;
/** A place that is rewritten can be late by this much, and still be keeping its pace. */
const JITTER_MS = 100;

/** When a node was added, rewritten or loaded. */
export let drawnAt = new WeakMap<Node, number>();
/** When an attribute of an element changed. */
export const restyledAt = new WeakMap<Node, number>();
/** The last four times that an element's content was replaced, the latest first. */
let rewrittenAt: WeakMap<Node, number[]>;
/** With the closed ones, which their hosts do not give away. */
export const shadowRoots = new WeakMap<Element, ShadowRoot>();

export let lastChangedMs = 0;
export let isObserving = false;
let observer: MutationObserver;

export const changed = (): number => (lastChangedMs = awaitFrame());

/**
 * Whether a node is the latest turn of a clock, a ticker or a feed: of a place that is rewritten more
 * often than a view is for its spinner and its skeleton, and has not stopped.
 */
export const isTicking = (node: Node): boolean => {
  const [lastMs, , thirdMs, fourthMs] = rewrittenAt.get(node.parentNode!) || [];
  return fourthMs! > 0 && drawnAt.get(node)! >= lastMs! && nowMs() - lastMs! < lastMs! - thirdMs! + JITTER_MS;
};

const onMutations = guard((records: MutationRecord[]) => {
  const changedMs = changed();
  if (records[MAX_CHANGES]) return drawnAt.set(document.body, changedMs);
  for (const { type, target, addedNodes, removedNodes } of records) {
    const isText = type == "characterData";
    const place = isText ? target.parentNode! : target;
    const times = rewrittenAt.get(place) || [];
    if (type == "attributes") restyledAt.set(target, changedMs);
    if (place && (isText || removedNodes[0]) && times[0] != changedMs) {
      rewrittenAt.set(place, [changedMs, ...times].slice(0, 4));
    }
    for (const node of isText || addedNodes[MAX_CHANGES] ? [target] : addedNodes) drawnAt.set(node, changedMs);
  }
});

const drawn = (node: Node): void => void drawnAt.set(node, changed());
// A scroll brings other content into view, and the others draw it with no change to the DOM.
const onEvent = guard((event: Event) => (event.type == "scroll" ? changed() : drawn(event.target as Node)));

export const observeRoot = (root: Node): void => {
  observer.observe(root, { subtree: true, childList: true, characterData: true, attributes: true });
  for (const type of ["load", "error", "scroll"]) root.addEventListener(type, onEvent, true);
};

export const startObserving = (): void => {
  drawnAt = new WeakMap();
  rewrittenAt = new WeakMap();
  isObserving = true;
  observeRoot(document);
};

export const stopObserving = (): void => {
  isObserving = false;
  observer.disconnect();
};

export const prepareObserving = (): void => {
  observer = new MutationObserver(onMutations);
  patch(Element.prototype, "attachShadow", (root: ShadowRoot, host: Element) => void shadowRoots.set(host, root));
  patch(HTMLCanvasElement.prototype, "getContext", (_, canvas: Node) => drawn(canvas));
};
