// What the page may have waited for: its downloads, and the scripts of its long frames.
import { guard } from "../guard";
import { isRumline, requests } from "../waits/network";
import { LATE_END_MS, type PageRequest, usedMs } from "../waits/requests";
import { beganMs } from "../waits/stages";

/** Something that took time, on the page's clock. */
export interface Activity {
  _url: string;
  _startMs: number;
  _endMs: number;
  /** Absent for a script that ran. */
  _request?: PageRequest;
}

interface LongFrame extends PerformanceEntry {
  scripts: (PerformanceEntry & { sourceURL: string; invokerType: string })[];
}

const MAX_RUNS = 400;

/** The latest first. */
export let runs: Activity[] = [];

/** Only Chromium tells which scripts ran. */
export const seesScripts = (): boolean => "PerformanceScriptTiming" in self;

export const watchScripts = (): unknown =>
  seesScripts() &&
  new PerformanceObserver(
    guard((list) => {
      for (const frame of list.getEntries() as LongFrame[]) {
        for (const { sourceURL, invokerType, startTime, duration } of frame.scripts) {
          // Chromium names the function that it called, for all that follows. Behind our wrappers and our
          // readings of the layout, that is the page's own work. Only the run of our file is surely ours.
          const url = isRumline(sourceURL) && !invokerType.endsWith("script") ? "" : sourceURL;
          runs = [{ _url: url, _startMs: startTime, _endMs: startTime + duration }, ...runs].slice(0, MAX_RUNS);
        }
      }
    }),
  ).observe({ type: "long-animation-frame", buffered: true });

/** Those that were answered by `endMs`. */
export const downloadsUntil = (endMs: number): Activity[] =>
  requests
    .filter((request) => request._answeredMs < endMs + LATE_END_MS)
    .map((request) => ({ _url: request.name, _startMs: beganMs(request), _endMs: usedMs(request, endMs), _request: request }));
