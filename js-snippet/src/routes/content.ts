// Weighing content: which of the text and pictures in the viewport are new, how large, and since when.
import { drawnAt, isTicking, lastChangedMs, observeRoot, restyledAt, shadowRoots } from "./mutations";
import { requests } from "./requests";

export interface Piece {
  /** Infinite for an image that is still loading. */
  drawnMs: number;
  /** About its area in the viewport, in square pixels. */
  weightPx: number;
  /** Beside the content, as a menu or a toast is, or the same as before the route changed. */
  isMinor?: boolean;
  url?: string;
}

export interface Content {
  pieces: Piece[];
  /** A spinner, a skeleton or "Loading…" is showing. */
  hasPlaceholder?: boolean;
  /** An image whose weight or time is not known yet may be loading. */
  awaitsImage?: boolean;
  /** Something was left out for ticking, and may stop. */
  hasTicker?: boolean;
}

/** What an element hands down to its children. */
interface Context {
  drawnMs: number;
  restyledMs: number;
  /** The share of its height that is in the viewport. */
  visibleShare: number;
  isMinor?: boolean;
  hasTicker?: boolean;
  /** Within a box as low as this, only pictures are measured. */
  inOneLine?: boolean;
}

/** A character of body text, with its line spacing. */
const CHARACTER_PX = 150;
const ONE_LINE_PX = 50;
/** A picture larger than this square weighs by its side and not its area, so that a backdrop outweighs no text. */
const PICTURE_SIDE_PX = 200;
/** No more of one element's children are read, where one below the viewport counts for several. */
const MAX_CHILDREN = 100;
const BELOW_VIEWPORT = 5;
const PICTURES = /^(img|video|canvas|iframe|path|rect)$/;
const BESIDE_CONTENT = "nav,aside,footer,dialog,[role=dialog]";
const PLACEHOLDERS = "[aria-busy=true],[role=progressbar],[class*=spinner i],[class*=skeleton i]";
const PLACEHOLDER_TEXT = /^(loading.{0,30}|.{0,30}(…|\.\.\.))$/i;

const isHidden = (element: HTMLElement, style: CSSStyleDeclaration, box: DOMRect | false): unknown =>
  style.display == "none" ||
  ((style.opacity == "0" ||
    style.visibility == "hidden" ||
    (box &&
      (box.left >= innerWidth ||
        box.right < 0 ||
        // Folded up. The body and fixed boxes, which have no offset parent, often show content without a height.
        (!box.height && style.overflowY == "hidden" && element.offsetParent)))) &&
    // What fades or slides in is shown from the start of its animation.
    !element.getAnimations()[0]);

/** Gives the function that reads the viewport. Its first call must come before the page changes. */
export const contentReader = (startMs: number): (() => Content) => {
  const hidden = new WeakSet<Element>();
  /** When each text or picture was first drawn; 0 for those of the old route. */
  const firstDrawn = new Map<string, number>();
  let lastReadMs: number;
  let content: Content;

  return () => {
    // With no further change, a ticker may have stopped, or a progress bar have faded out.
    if (lastReadMs == lastChangedMs && !content.hasTicker && !content.hasPlaceholder) return content;
    content = { pieces: [] };
    const repeats = new Map<string, number>();
    const heightPx = innerHeight;

    const add = (label: string, weightPx: number, context: Context, url?: string, drawnMs = context.drawnMs): void => {
      repeats.set(label, (repeats.get(label) || 0) + 1);
      const key = repeats.get(label) + label;
      const firstMs = firstDrawn.get(key);
      if (context.hasTicker && !firstMs) content.hasTicker = true;
      else {
        if (drawnMs < Infinity) firstDrawn.set(key, firstMs ?? drawnMs);
        if (drawnMs) {
          // What is rewritten unchanged keeps its first time.
          content.pieces.push({ drawnMs: firstMs || drawnMs, weightPx, isMinor: context.isMinor || firstMs == 0, url });
        }
      }
    };

    const readText = (text: string, context: Context): void => {
      if (text && context.visibleShare) {
        content.hasPlaceholder ||= context.drawnMs > 0 && PLACEHOLDER_TEXT.test(text);
        // Without its digits, a clock or a price is the same text each time.
        add(text.replace(/\d/g, ""), text.length * CHARACTER_PX * context.visibleShare, context);
      }
    };

    /** Gives what it counts for among `MAX_CHILDREN`. */
    const readElement = (element: HTMLImageElement, context: Context): number => {
      const isPicture = PICTURES.test(element.localName);
      const box = (isPicture || !context.inOneLine) && element.getBoundingClientRect();
      // A box with no height, or too little, can have content that overflows it.
      if (box && box.height) {
        if (box.top > heightPx) return BELOW_VIEWPORT;
        if (box.bottom < 0 && box.top + element.scrollHeight < 0) return 0;
      }

      const style = getComputedStyle(element);
      context.restyledMs = Math.max(context.restyledMs, restyledAt.get(element) || 0);
      if (isHidden(element, style, box)) return hidden.add(element), 0;
      // The change that revealed it is taken to be one of an attribute, on it or around it, or else the last of all.
      const restyledMs = context.restyledMs > lastReadMs ? context.restyledMs : lastChangedMs;
      if (hidden.delete(element)) drawnAt.set(element, (context.drawnMs = Math.max(context.drawnMs, restyledMs)));
      content.hasPlaceholder ||= context.drawnMs > 0 && element.matches(PLACEHOLDERS);

      if (box) {
        const visiblePx = Math.max(0, Math.min(box.bottom, heightPx) - Math.max(box.top, 0));
        const areaPx = box.width * visiblePx;
        const picturePx = Math.min(areaPx, PICTURE_SIDE_PX * areaPx ** 0.5);
        const url = element.currentSrc || /url\("(http.+?)"/.exec(style.backgroundImage)?.[1];
        if (box.height) {
          context.visibleShare = visiblePx / box.height;
          context.inOneLine = box.height < ONE_LINE_PX && element.scrollHeight < ONE_LINE_PX;
        }
        context.isMinor ||=
          element.matches(BESIDE_CONTENT) || (style.position == "fixed" && areaPx < (innerWidth * heightPx) / 2);
        if (url || isPicture) {
          const loadedMs = requests.find((request) => request.url == url)?.answeredMs || 0;
          const drawnMs = loadedMs > startMs ? Math.max(context.drawnMs, loadedMs) : context.drawnMs;
          const isLoading = element.complete == false;
          // A style's image with no request known is either loading or from the cache.
          content.awaitsImage ||= isLoading || (!isPicture && drawnMs > 0 && !loadedMs);
          // Of a canvas or a frame, nothing tells whether it shows the same as before.
          add(`${url || drawnMs}${loadedMs}`, picturePx, context, url, isLoading ? Infinity : drawnMs);
        }
      }
      const root = element.shadowRoot || shadowRoots.get(element);
      if (root) {
        observeRoot(root);
        readChildren(root, context);
      }
      if (!isPicture) readChildren(element, context);
      return 1;
    };

    const readChildren = (parent: Node, around: Context): void => {
      for (let node = parent.firstChild, count = 0; node && count < MAX_CHILDREN; node = node.nextSibling) {
        const drawnMs = Math.max(around.drawnMs, drawnAt.get(node) || 0);
        const context = { ...around, drawnMs, hasTicker: around.hasTicker || isTicking(node) };
        if (node.nodeType == 1) count += readElement(node as HTMLImageElement, context);
        else if (node.nodeType == 3) readText((node as Text).data.trim(), context);
      }
    };

    readChildren(document, { drawnMs: 0, restyledMs: 0, visibleShare: 1 });
    lastReadMs = lastChangedMs;
    return content;
  };
};
