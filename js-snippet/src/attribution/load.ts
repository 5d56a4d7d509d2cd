// What a first load waited for, and the stage that each wait belongs to.
import { navigation } from "../navigation";
import { causesAt, criticalPath } from "./critical-path";
import { type Wait, isRequest } from "./waits";

type Markup = HTMLScriptElement & HTMLLinkElement;

/** Firefox dates a paint from the start of its frame, which can be before the change that it shows. */
const FRAME_MS = 20;
/** The change that brought the content may be followed by one or two that bring none. */
const LAST_CHANGES = 3;

/** When the page changed between being parsed and being painted: a single-page app drawing itself. */
const changesMs: number[] = [];

export const watchFirstPaint = (): void =>
  new MutationObserver((_, changes) => {
    if (performance.getEntriesByName("first-contentful-paint", "paint")[0] || changesMs[999]) changes.disconnect();
    else if (navigation().domInteractive) changesMs.push(performance.now());
  }).observe(document, { subtree: true, childList: true, characterData: true, attributes: true });

/** With no `marksMs`, the load ended by itself at the first paint. */
export const loadPath = (startMs: number, endMs: number, downloads: Wait[], marksMs: number[]): Wait[] => {
  const page = navigation() as PerformanceNavigationTiming;
  // Only Chromium says what blocked rendering, and not of a script in the body, which blocks what follows it.
  const blockingUrls = [...document.querySelectorAll<Markup>("script[src],link[rel=stylesheet]")]
    .filter((tag) => !tag.async && !tag.defer && tag.type != "module" && tag.media != "print")
    .map((tag) => tag.src || tag.href);
  const blocking = [{ url: page.name, startMs: 0, endMs: page.responseEnd, entry: page }, ...downloads].filter(
    (wait) =>
      wait.endMs <= endMs &&
      (!wait.startMs ||
        (wait.entry as { renderBlockingStatus?: string } | undefined)?.renderBlockingStatus == "blocking" ||
        (wait.startMs < (page.domInteractive || endMs) && blockingUrls.includes(wait.url))),
  );
  if (marksMs[0]) return criticalPath(startMs, endMs, blocking, downloads, marksMs);

  // What a style sheet imports brings a paint about with no change to the page. So does an image,
  // but beside text the first paint needs none.
  const hasText = document.body.innerText.trim();
  const painted = downloads.filter((wait) =>
    hasText ? /^css.*\.(css|woff)/.test(wait.entry?.initiatorType + wait.url) : wait.isBackground,
  );
  return criticalPath(
    startMs,
    endMs,
    [...blocking, ...causesAt(endMs, painted)],
    downloads.filter((wait) => !wait.isBackground),
    changesMs.filter((ms) => ms < endMs + FRAME_MS).slice(-LAST_CHANGES),
  );
};

export const loadStage = (wait: Wait): string => {
  if (wait.isRun) return "execution";
  if (isRequest(wait)) return "request";
  const kind = wait.entry!.initiatorType + wait.url;
  if (/^nav/.test(kind)) return "document";
  if (/^script|\.m?js\b/.test(kind)) return "scripts";
  return /^link|\.css\b/.test(kind) ? "styles" : "resources";
};
