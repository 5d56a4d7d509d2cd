// Weighing content: which of the text and pictures in the viewport are new, how large, and since when.
import {
  Placeholder,
  findMain,
  isBeside,
  isCover,
  isHidden,
  isOverlay,
  placeholderElement,
  placeholderText,
  saysLittle,
} from "./layout";
import {
  drawnAt,
  floodedMs,
  isTicking,
  lastChangedMs,
  observeRoot,
  restyledAt,
  rewrittenAt,
  shadowRoots,
} from "./mutations";
import { downloads } from "./network";

export interface Piece {
  /** Infinite for an image that is still loading. */
  _drawnMs: number;
  /** About the share of the viewport that it fills. */
  _weight: number;
  /** In the frame around the content, as a menu is. */
  _isBeside?: boolean;
  /** Over the content, as a dialog or a toast is. */
  _isOverlay?: boolean;
  /** The page showed the same before the wait, but perhaps for its digits. */
  _isRepeated?: boolean;
  _text?: Text;
  _url?: string;
}

export interface Content {
  _pieces: Piece[];
  /** When elements in view last had an attribute changed or a child removed. */
  _touchesMs: number[];
  _placeholder: Placeholder;
  /** When the last placeholder went; 0 if there has been none. */
  _placeholderGoneMs: number;
  /** The splash screen that is showing, and when the last one went. */
  _cover?: Element;
  _uncoveredMs: number;
  /** There is a form to fill in, which makes a page of few words complete. */
  _hasForm?: boolean;
  /** An image whose weight or time is not known yet may be loading. */
  _awaitsImage?: boolean;
  /** Something was left out for ticking, and may stop. */
  _hasTicker?: boolean;
}

/** What an element hands down to its children. */
interface Context {
  _drawnMs: number;
  _restyledMs: number;
  /** The share of its height that is in the viewport. */
  _visibleShare: number;
  _isBeside?: boolean;
  _isOverlay?: boolean;
  _hasTicker?: boolean;
  /** Within a box as low as this, only pictures are measured. */
  _inOneLine?: boolean;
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

/**
 * Gives the function that reads the viewport, given when the wait began. What is there at the first reading
 * and has not been seen to change is dated `existingMs`: 0 makes it the old page's.
 */
export const contentReader = (existingMs: number): ((startMs: number) => Content) => {
  const hidden = new WeakSet<Element>();
  /** When each text or picture was first drawn. */
  const firstDrawn = new Map<string, number>();
  let lastReadMs = -1;
  let content: Content | undefined;

  return (startMs) => {
    const last = content;
    // With no further change, a ticker may have stopped, or a progress bar have faded out.
    if (lastReadMs == lastChangedMs && !last!._hasTicker && !last!._placeholder) return last!;
    const heightPx = innerHeight;
    const viewportPx = innerWidth * heightPx;
    const found: Content = (content = {
      _pieces: [],
      _touchesMs: [],
      _placeholder: Placeholder.None,
      _placeholderGoneMs: 0,
      _uncoveredMs: last?._uncoveredMs || 0,
    });
    const repeats = new Map<string, number>();
    const main = findMain();
    /** When whatever was changed since the last reading, and not seen to, must have been. */
    const unseenMs = floodedMs > Math.max(lastReadMs, startMs) && (last || existingMs) ? floodedMs : 0;

    const notePlaceholder = (placeholder: Placeholder): unknown =>
      (found._placeholder = Math.max(found._placeholder, placeholder));

    const add = (label: string, piece: Piece, context: Context): void => {
      const repeat = (repeats.get(label) || 0) + 1;
      const firstMs = firstDrawn.get(repeat + label);
      const isRepeated = firstMs! < startMs;
      repeats.set(label, repeat);
      if (firstMs == undefined && piece._drawnMs <= Math.max(lastReadMs, existingMs))
        piece._drawnMs = unseenMs || piece._drawnMs;
      if (context._hasTicker && !(firstMs! >= startMs)) found._hasTicker = true;
      else {
        if (piece._drawnMs < Infinity) firstDrawn.set(repeat + label, firstMs ?? piece._drawnMs);
        // What is rewritten unchanged keeps its first time.
        if (firstMs! >= startMs) piece._drawnMs = firstMs!;
        if (piece._drawnMs >= startMs) {
          found._pieces.push({ ...context, ...piece, _isRepeated: isRepeated });
        }
      }
    };

    const readText = (node: Text, context: Context): void => {
      const text = node.data.trim();
      if (text && context._visibleShare) {
        const placeholder = context._drawnMs ? placeholderText(text) : Placeholder.None;
        const weight = (text.length * CHARACTER_PX * context._visibleShare) / viewportPx;
        notePlaceholder(placeholder);
        if (placeholder != Placeholder.Certain) {
          // Without its digits, a clock or a price is the same text each time.
          add(text.replace(/\d/g, ""), { _drawnMs: context._drawnMs, _weight: weight, _text: node }, context);
        }
      }
    };

    const readPicture = (element: HTMLImageElement, areaPx: number, context: Context, url?: string): void => {
      const loadedMs = downloads.find((download) => download.name == url)?._answeredMs || 0;
      const drawnMs = loadedMs > startMs ? Math.max(context._drawnMs, loadedMs) : context._drawnMs;
      const isLoading = element.complete == false;
      // A style's image with no request known is either loading or from the cache.
      found._awaitsImage ||= isLoading || (!PICTURES.test(element.localName) && drawnMs > 0 && !loadedMs);
      add(
        // Of a canvas or a frame, nothing tells whether it shows the same as before.
        `${url || drawnMs}${loadedMs}`,
        {
          _drawnMs: isLoading ? Infinity : drawnMs,
          _weight: Math.min(areaPx, PICTURE_SIDE_PX * areaPx ** 0.5) / viewportPx,
          _url: url,
        },
        context,
      );
    };

    /** Gives what it counts for among `MAX_CHILDREN`. */
    const readElement = (element: HTMLImageElement, context: Context): number => {
      const isPicture = PICTURES.test(element.localName);
      const box = (isPicture || !context._inOneLine) && element.getBoundingClientRect();
      // A box with no height, or too little, can have content that overflows it.
      if (box && box.height) {
        if (box.top > heightPx) return BELOW_VIEWPORT;
        if (box.bottom < 0 && box.top + element.scrollHeight < 0) return 0;
      }

      const style = getComputedStyle(element);
      const restyledMs = restyledAt.get(element) || 0;
      const touchedMs = Math.max(restyledMs, rewrittenAt.get(element)?.[0] || 0);
      if (touchedMs > startMs && !hidden.has(element)) found._touchesMs.push(touchedMs);
      context._restyledMs = Math.max(context._restyledMs, restyledMs);
      if (isHidden(element, style, box)) return (hidden.add(element), 0);
      if (hidden.delete(element)) {
        // The change that revealed it is taken to be one of an attribute, on it or around it, or else the last of all.
        context._drawnMs = Math.max(
          context._drawnMs,
          context._restyledMs > lastReadMs ? context._restyledMs : lastChangedMs,
        );
        drawnAt.set(element, context._drawnMs);
      }
      if (context._drawnMs || restyledMs > startMs) {
        notePlaceholder(placeholderElement(element, style));
        found._hasForm ||= !context._isBeside && /password|email/.test((element as Partial<HTMLInputElement>).type!);
      }

      if (box) {
        const visiblePx = Math.max(0, Math.min(box.bottom, heightPx) - Math.max(box.top, 0));
        const areaPx = box.width * visiblePx;
        const viewportShare = areaPx / viewportPx;
        const url = element.currentSrc || /url\("(http.+?)"/.exec(style.backgroundImage)?.[1];
        if (box.height) {
          context._visibleShare = visiblePx / box.height;
          context._inOneLine = box.height < ONE_LINE_PX && element.scrollHeight < ONE_LINE_PX;
        }
        context._isOverlay ||= isOverlay(element, style, viewportShare);
        context._isBeside ||= isBeside(element, box, main);
        if (context._drawnMs && isCover(element, style, viewportShare)) found._cover = element;
        if (url || isPicture) readPicture(element, areaPx, context, url);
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
        const context = {
          ...around,
          _drawnMs: Math.max(around._drawnMs, drawnAt.get(node) || 0),
          _hasTicker: around._hasTicker || isTicking(node),
        };
        if (node.nodeType == 1) count += readElement(node as HTMLImageElement, context);
        else if (node.nodeType == 3) readText(node as Text, context);
      }
    };

    readChildren(document, { _drawnMs: existingMs, _restyledMs: 0, _visibleShare: 1 });
    if (found._cover) notePlaceholder(Placeholder.Possible);
    // What was taken for one may be the app's own root, which has more to say by now.
    else if (last?._cover && saysLittle(last._cover)) found._uncoveredMs = lastChangedMs;
    found._placeholderGoneMs =
      found._placeholder < (last?._placeholder as Placeholder) ? lastChangedMs : last?._placeholderGoneMs || 0;
    lastReadMs = lastChangedMs;
    return found;
  };
};
