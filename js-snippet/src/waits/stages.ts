// The stages of a route change or an interaction.
import type { Measurement } from "../api";
import type { Step } from "./critical-path";

/** What a back end says that it spent. Absent on plain HTTP. */
export const serverTimings = (entry?: Partial<PerformanceResourceTiming>): Record<string, number> => {
  const durations: Record<string, number> = {};
  for (const { name, duration } of entry?.serverTiming || []) {
    if (duration > 0) durations[name] = (durations[name] || 0) + duration;
  }
  return durations;
};

/** The back end's own stages are cut down to the share of each request that the user waited for. */
export const addStages = (add: Measurement["add"], path: Step[], untilChangeMs: number, paintMs: number): void => {
  let renderMs = untilChangeMs;
  for (const step of path) {
    const waitMs = step._endMs - step._startMs;
    const entry = step._activity._entry;
    const durations = serverTimings(entry);
    renderMs -= waitMs;
    add("request", waitMs);
    for (const name in durations) add("server-" + name, Math.min(durations[name]! / entry!.duration, 1) * waitMs);
  }
  add("render", renderMs);
  add("paint", paintMs);
};
