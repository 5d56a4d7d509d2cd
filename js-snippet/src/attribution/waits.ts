// What the page may have waited for: its downloads, and the scripts of its long frames.
import { guard } from "../guard";
import { type PageRequest, finishedMs, requests } from "../routes/requests";

/** Something that took time, on the page's clock. */
export interface Wait extends Partial<PageRequest> {
  url: string;
  startMs: number;
  endMs: number;
  /** A script that ran, and no download. */
  isRun?: boolean;
}

interface LongFrame extends PerformanceEntry {
  scripts: (PerformanceEntry & { sourceURL: string; invokerType: string })[];
}

/** How soon after its cause an effect must come to be taken for one. */
export const PROMPT_MS = 50;
const MAX_RUNS = 400;

/** The latest first. */
export let runs: Wait[] = [];

/** Only Chromium tells which scripts ran. */
export const seesScripts = (): boolean => "PerformanceScriptTiming" in self;

export const watchScripts = (): unknown =>
  seesScripts() &&
  new PerformanceObserver(
    guard((list) => {
      for (const frame of list.getEntries() as LongFrame[]) {
        for (const { sourceURL, invokerType, startTime: startMs, duration } of frame.scripts) {
          // Chromium names whoever called `fetch` for all that follows from its promise, and that is our wrapper.
          const url = /promise.*rumline-/.test(invokerType + sourceURL) ? "" : sourceURL;
          runs = [{ url, startMs, endMs: startMs + duration, isRun: true }, ...runs].slice(0, MAX_RUNS);
        }
      }
    }),
  ).observe({ type: "long-animation-frame", buffered: true });

/** Those that were answered by `endMs`. Of a body that came later, the page can only have used the headers. */
export const downloadsUntil = (endMs: number): Wait[] =>
  requests
    .filter((request) => request.answeredMs < endMs + PROMPT_MS)
    .map((request) => ({
      ...request,
      endMs: finishedMs(request) < endMs + PROMPT_MS ? finishedMs(request) : request.answeredMs,
    }));

/** `fetch` and XHR, of which those from before the snippet ran are known by their timing alone. */
export const isRequest = (wait: Wait): unknown => wait.pollKey || /^(fetch|xml)/.test(wait.entry!.initiatorType);
