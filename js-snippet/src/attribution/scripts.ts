// The scripts that ran in the page's long frames. Only Chromium tells of them.
import { guard } from "../guard";
import { supports } from "../navigation";
import { type Activity, isRumline } from "../waits/activity";

interface LongFrame extends PerformanceEntry {
  scripts: (PerformanceEntry & { sourceURL: string; invokerType: string })[];
}

const MAX_RUNS = 400;

/** The latest first. */
export const runs: Activity[] = [];

export const seesScripts = (): boolean => supports("long-animation-frame");

export const watchScripts = (): unknown =>
  seesScripts() &&
  new PerformanceObserver(
    guard((list) => {
      for (const frame of list.getEntries() as LongFrame[]) {
        for (const { sourceURL, invokerType, startTime, duration } of frame.scripts) {
          // Chromium names the function that it called, for all that follows. Behind our wrappers and our
          // readings of the layout, that is the page's own work. Only the run of our file is surely ours.
          const name = isRumline(sourceURL) && !/script/.test(invokerType) ? "" : sourceURL;
          runs.unshift({ name, _kind: "execution", _startMs: startTime, _answeredMs: startTime + duration });
          runs.splice(MAX_RUNS);
        }
      }
    }),
  ).observe({ type: "long-animation-frame", buffered: true });
