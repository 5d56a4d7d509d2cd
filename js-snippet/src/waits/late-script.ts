// Dating what was drawn before an async script arrived, from what the browser kept.
import { firstPaintMs, navigation } from "../navigation";
import type { Content } from "./content";
import { SUBSTANTIAL_SHARE } from "./end";
import { type PageRequest, REACTION_MS, finishedMs } from "./requests";

interface LargestPaint extends PerformanceEntry {
  /** Null once it has been removed. */
  element: Element | null;
  size: number;
  url: string;
}

/** Firefox dates a paint from the start of its frame, which can be before the change that it shows. */
export const FRAME_MS = 20;
/** Written out again, a document gains the tags and quotes that its author left out. */
const SERIALISING_BYTES = 100;

/** The texts that were the largest so far when they were painted. */
const largestTexts = (): LargestPaint[] => {
  const observer = new PerformanceObserver(() => {});
  if (PerformanceObserver.supportedEntryTypes.includes("largest-contentful-paint")) {
    observer.observe({ type: "largest-contentful-paint", buffered: true });
  }
  const paints = observer.takeRecords() as LargestPaint[];
  observer.disconnect();
  return paints.filter((paint) => !paint.url);
};

/** How much larger the page is than the document that the server sent. */
const addedBytes = (): number =>
  new Blob([...document.childNodes].map((node) => (node as Element).outerHTML || node.nodeValue || "")).size -
  navigation().decodedBodySize!;

/** When the page's scripts drew the content that was there on arrival; 0 if it came with the first paint. */
export const drawnBeforeScriptMs = (content: Content, requests: PageRequest[], startMs: number, arrivedMs: number): number => {
  const afterFirstPaintMs = firstPaintMs() + FRAME_MS;
  const found = content._pieces.filter((piece) => piece._drawnMs == startMs && !piece._isBeside && !piece._isOverlay);
  if (!found[0] || arrivedMs < afterFirstPaintMs) return 0;

  const paints = largestTexts().filter((paint) => paint.startTime < arrivedMs + REACTION_MS);
  const shown = paints.filter((paint) => found.some((piece) => paint.element?.contains(piece._node || null)));
  const removed = paints.filter((paint) => !paint.element);
  const isLarge = (paint: LargestPaint): boolean => paint.size > content._viewportPx * SUBSTANTIAL_SHARE;
  // A large text that is gone was drawn again as it was, as in hydration.
  const paint = shown.find(isLarge) || shown.filter((paint) => paint.startTime > afterFirstPaintMs).pop() || removed.find(isLarge);
  if (paint) return paint.startTime > afterFirstPaintMs ? paint.startTime : 0;

  // Small texts leave no record. If scripts drew them, they did so when the last answer came.
  const answersMs = requests
    .filter((request) => !request._isBackground && !(request._isThirdParty && request._kind == "code"))
    .map(finishedMs)
    .filter((ms) => ms > afterFirstPaintMs && ms < arrivedMs);
  const textLength = found.map((piece) => piece._text).join("").length;
  return answersMs[0] && (removed[0] || addedBytes() > textLength + SERIALISING_BYTES) ? Math.max(...answersMs) : 0;
};
