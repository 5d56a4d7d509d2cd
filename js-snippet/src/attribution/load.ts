// What holds up every load, and the stage that each activity of a load belongs to.
import { navigation } from "../navigation";
import { REACTION_MS } from "../waits/requests";
import type { Activity } from "./activities";
import { type Step, causesAt } from "./critical-path";

type Markup = HTMLScriptElement & HTMLLinkElement;

/** A part of the document's own download. */
const documentPart = (startMs: number, endMs: number): Activity => {
  const entry = navigation() as PerformanceNavigationTiming;
  return {
    _url: entry.name,
    _startMs: startMs,
    _endMs: endMs,
    _request: { name: entry.name, _startMs: 0, _answeredMs: 0, _entry: entry },
  };
};

/** The document, and the style sheets and scripts that blocked it, if they ended in time to have held up the content. */
export const blockingDownloads = (downloads: Activity[], endMs: number): Activity[] => {
  const { responseEnd, domInteractive } = navigation();
  // Only Chromium says what blocked rendering, and not of a script in the body, which blocks what follows it.
  const blockingUrls = [...document.querySelectorAll<Markup>("script[src],link[rel=stylesheet]")]
    .filter((tag) => !tag.async && !tag.defer && tag.type != "module" && tag.media != "print")
    .map((tag) => tag.src || tag.href);
  const blocking = downloads.filter(
    ({ _request: request, _startMs: startMs, _url: url }) =>
      (request!._entry as { renderBlockingStatus?: string } | undefined)?.renderBlockingStatus == "blocking" ||
      (startMs < (domInteractive || endMs) && blockingUrls.includes(url)),
  );
  return [documentPart(0, responseEnd || Infinity), ...blocking].filter((activity) => activity._endMs <= endMs);
};

/**
 * What a style sheet imports brings a first paint about with no change to the page. So does an image,
 * but beside text the first paint needs none.
 */
export const paintCauses = (downloads: Activity[], paintMs: number): Activity[] => {
  const hasText = document.body?.innerText.trim();
  return causesAt(
    paintMs,
    downloads.filter(({ _request: request }) =>
      hasText ? /^css.*\.(css|woff)/.test(request!._entry?.initiatorType + request!.name) : request!._isBackground,
    ),
  );
};

/** Whether a first paint came so long after the page could have had it that a script must have drawn it. */
export const isDrawnByScript = (blocking: Activity[], paintMs: number): boolean =>
  paintMs > Math.max(navigation().domInteractive || Infinity, ...blocking.map((activity) => activity._endMs)) + REACTION_MS;

/** A page that is drawn before its end has arrived was, between its other waits, waiting for the part that it shows. */
export const withStreamedDocument = (path: Step[], startMs: number, endMs: number): Step[] => {
  if ((navigation().responseEnd || Infinity) <= endMs) return path;
  const gaps = [endMs, ...path.map((step) => step._startMs)].map((toMs, index) => documentPart(path[index]?._endMs || startMs, toMs));
  return [...path, ...gaps.filter((gap) => gap._endMs > gap._startMs).map((gap) => ({ ...gap, _whole: gap }))];
};

export const loadStage = ({ _request: request, _url: url }: Activity): string => {
  if (!request) return "execution";
  if (request._kind == "data") return "request";
  const kind = request._entry?.initiatorType + url;
  if (/^nav/.test(kind)) return "document";
  if (/^script|\.m?js\b/.test(kind)) return "scripts";
  return /^link|\.css\b/.test(kind) ? "styles" : "resources";
};
