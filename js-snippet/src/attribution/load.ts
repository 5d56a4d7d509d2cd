// What a first load waited for, and the stage that each wait belongs to.
import { guard } from "../guard";
import { navigation } from "../navigation";
import { type Step, criticalPath, isDataOrCode, isRequest, isScriptFile } from "./critical-path";
import { type Wait, download } from "./waits";

type Markup = HTMLScriptElement & HTMLLinkElement;

/** When the page changed between being parsed and being painted: a single-page app drawing itself. */
const changesMs: number[] = [];
/** The images that were the largest content at some time, with that time. */
const paintedImagesMs = new Map<string, number>();

export const watchFirstPaint = (): void => {
  const changes = new MutationObserver(() => {
    if (performance.getEntriesByName("first-contentful-paint")[0] || changesMs[999]) changes.disconnect();
    else if (document.readyState != "loading") changesMs.push(performance.now());
  });
  changes.observe(document, { subtree: true, childList: true, attributes: true });
  new PerformanceObserver(
    guard((list) => {
      for (const entry of list.getEntries()) paintedImagesMs.set((entry as LargestContentfulPaint).url, entry.startTime);
    }),
  ).observe({ type: "largest-contentful-paint", buffered: true });
};

/** Only Chromium says what blocked rendering, and not of a script in the body, which blocks what follows it. */
const blockingByMarkup = (): string[] =>
  [...document.querySelectorAll<Markup>("script[src],link[rel=stylesheet]")]
    .filter((tag) => !tag.async && !tag.defer && tag.type != "module" && matchMedia(tag.media || "all").matches)
    .map((tag) => tag.src || tag.href);

/** With no `reactionsMs`, the load ended by itself at the first paint. */
export const loadPath = (
  startMs: number,
  endMs: number,
  scripts: Wait[],
  downloads: Wait[],
  reactionsMs: number[],
): Step[] => {
  const page = navigation() as PerformanceNavigationTiming;
  const atFirstPaint = !reactionsMs.length;
  const markup = blockingByMarkup();
  const parsedMs = (!atFirstPaint && page.domInteractive) || endMs;
  const blocking = [download(page), ...downloads].filter(
    ({ url, toMs, entry }) =>
      toMs <= endMs &&
      (entry == page ||
        (entry as { renderBlockingStatus?: string }).renderBlockingStatus == "blocking" ||
        (toMs <= parsedMs && markup.includes(url)) ||
        (atFirstPaint && paintedImagesMs.get(url)! < endMs + 8)),
  );
  return criticalPath(
    startMs,
    endMs,
    [...scripts, ...blocking],
    atFirstPaint ? downloads.filter(isDataOrCode) : downloads,
    atFirstPaint ? changesMs.filter((ms) => ms < endMs).slice(-1) : reactionsMs,
  );
};

export const loadStage = ([wait]: Step): string => {
  if (!wait.entry) return "execution";
  if (wait.entry.entryType == "navigation") return "document";
  if (isRequest(wait)) return "request";
  if (isScriptFile(wait)) return "scripts";
  return wait.entry.initiatorType == "link" || /\.css($|\?)/.test(wait.url) ? "styles" : "resources";
};

/** Where the time goes that no step explains. A page that paints before its end has arrived was waiting for it. */
export const restStage = (endMs: number): string => ((navigation().responseEnd || Infinity) > endMs ? "document" : "render");
