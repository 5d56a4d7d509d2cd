// Keeps what the page may have waited for: its downloads, and the scripts of its long frames.
import { guard } from "../guard";

/** Something that took time, on the page's clock. One with no `entry` is a script that ran. */
export interface Wait {
  url: string;
  fromMs: number;
  toMs: number;
  entry?: PerformanceResourceTiming;
  /** Until when the page was at work without a break, if it took this download in at once. */
  busyUntilMs?: number;
}

interface LongFrame extends PerformanceEntry {
  scripts?: (PerformanceEntry & { sourceURL: string; invokerType: string })[];
}

/** How soon after its cause an effect must come to be taken for one. */
export const PROMPT_MS = 50;
/** A page that animates may never be idle. */
const MAX_BUSY_MS = 1000;
const MAX_WAITS = 2000;

let waits: Wait[] = [];
let observer: PerformanceObserver | undefined;

export const download = (entry: PerformanceResourceTiming): Wait => ({
  url: entry.name,
  fromMs: entry.startTime,
  toMs: entry.responseEnd,
  entry,
});

const keep = (entries: LongFrame[]): void => {
  const prompt: Wait[] = [];
  const seenMs = performance.now();
  for (const entry of entries) {
    for (const script of entry.scripts || []) {
      // Chromium names whoever called `fetch` for all that follows from its promise, and that is our wrapper.
      const ours = /promise/.test(script.invokerType) && /rumline-\w+\.m?js/.test(script.sourceURL);
      waits.push({ url: ours ? "" : script.sourceURL, fromMs: script.startTime, toMs: script.startTime + script.duration });
    }
    if (!entry.scripts) {
      const wait = download(entry as PerformanceResourceTiming);
      waits.push(wait);
      if (seenMs < wait.toMs + PROMPT_MS) {
        wait.busyUntilMs = seenMs + MAX_BUSY_MS;
        prompt.push(wait);
      }
    }
  }
  waits = waits.slice(-MAX_WAITS);
  // Safari has no idle callback.
  (self.requestIdleCallback || setTimeout)(() => {
    for (const wait of prompt) wait.busyUntilMs = Math.min(wait.busyUntilMs!, performance.now());
  });
};

/** Only Chromium tells which scripts ran. */
export const seesScripts = (): boolean => "PerformanceScriptTiming" in self;

/** The browser's own buffer stops at 250 downloads, so they are kept here. */
export const watchWaits = (): void => {
  observer = new PerformanceObserver(guard((list) => keep(list.getEntries())));
  observer.observe({ type: "resource", buffered: true });
  if (seesScripts()) observer.observe({ type: "long-animation-frame", buffered: true });
};

export const waitsBetween = (fromMs: number, toMs: number): Wait[] => {
  keep(observer!.takeRecords());
  return waits.filter((wait) => wait.fromMs < toMs && wait.toMs > fromMs);
};
