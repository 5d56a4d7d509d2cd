// What can hold up a first load.
import { navigation } from "../navigation";
import { type Activity, REACTION_MS, finishedMs } from "../waits/activity";
import { downloads } from "../waits/network";

type Markup = HTMLScriptElement & HTMLLinkElement;

/** A page can be drawn from the start of its document, while the rest is still streaming. */
export const documentDownload = (): Activity => ({
  name: navigation().name!,
  _kind: "document",
  _startMs: 0,
  _answeredMs: 0,
  _entry: navigation() as PerformanceResourceTiming,
});

/** The document, and the style sheets and scripts that blocked it, if they ended in time to have held up the content. */
export const blockingDownloads = (page: Activity, endMs: number): Activity[] => {
  // By the tags, since only Chromium says what blocked rendering, and not of a script that blocks what follows it.
  const blockingUrls = [...document.querySelectorAll<Markup>("script[src],link[rel*=styles]")]
    .filter((tag) => !tag.async && !tag.defer && tag.type != "module" && tag.media != "print")
    .map((tag) => tag.src || tag.href);
  const blocking = downloads.filter(
    (download) => download._startMs < (navigation().domInteractive || endMs) && blockingUrls.includes(download.name),
  );
  return [page, ...blocking].filter((download) => finishedMs(download) <= endMs);
};

/**
 * What else may have brought a first paint about. What a style sheet imports can, and an image where there is no text.
 * So can anything that a script waits for, if the paint came long after the page was ready for it.
 */
export const paintCauses = (blocking: Activity[], paintMs: number): Activity[] => {
  const hasText = document.body.innerText.trim();
  const isDrawnByScript =
    paintMs > Math.max(navigation().domInteractive || paintMs, ...blocking.map(finishedMs)) + REACTION_MS;
  return downloads.filter(
    (download) =>
      (download._isBackground ? !hasText : isDrawnByScript) ||
      /^css.*\.(css|woff)/.test(download._entry?.initiatorType + download.name),
  );
};
