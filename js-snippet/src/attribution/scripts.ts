// The scripts that ran in the page's long frames. Only Chromium tells of them.
import { observeEntries, supports } from "../entries";
import { type Activity, isRumline } from "../waits/activity";

interface LongFrame extends PerformanceEntry {
  scripts: (PerformanceEntry & { sourceURL: string; invokerType: string })[];
}

const MAX_RUNS = 400;

/** The latest first. */
export const runs: Activity[] = [];

export const seesScripts = (): boolean => supports("long-animation-frame");

export const watchScripts = (): unknown =>
  observeEntries("long-animation-frame", (frame: LongFrame) => {
    for (const script of frame.scripts) {
      runs.unshift({
        // Chromium names the function that it called, for all that follows. Behind our wrappers and our
        // readings of the layout, that is the page's own work. Only the run of our file is surely ours.
        name: isRumline(script.sourceURL) && !/script/.test(script.invokerType) ? "" : script.sourceURL,
        _kind: "execution",
        _startMs: script.startTime,
        _answeredMs: script.startTime + script.duration,
      });
      runs.splice(MAX_RUNS);
    }
  });
