// The stages of a route change, and the requests that the user waited for.
import type { Measurement } from "../api";
import { paintedAfter } from "./frames";
import { type PageRequest, ROUNDING_MS, finishedMs } from "./requests";

/** WebKit can date the end of a body after the page has read it. */
const LATE_END_MS = 50;

/** Adds the back end's own stages, cut down to the share of the request that the user waited for. */
const addServerStages = (add: Measurement["add"], entry: PerformanceResourceTiming, waitMs: number): void => {
  const durations = new Map<string, number>();
  // Absent on plain HTTP.
  for (const { name, duration } of entry.serverTiming || []) durations.set(name, (durations.get(name) || 0) + duration);
  for (const [name, durationMs] of durations) {
    if (durationMs > 0) add("server-" + name, Math.min(durationMs / entry.duration, 1) * waitMs);
  }
};

/** Adds the stages up to the frame that drew the change at `endMs`, and gives what that waited for. */
export const addStages = (
  add: Measurement["add"],
  startMs: number,
  endMs: number,
  needed: PageRequest[],
): PerformanceResourceTiming[] => {
  // Of a body that was still arriving, the page is only known to have waited for the headers.
  const usedMs = (request: PageRequest): number =>
    finishedMs(request) < endMs + LATE_END_MS ? finishedMs(request) : request.answeredMs;
  const waitedFor: PerformanceResourceTiming[] = [];
  let renderMs = endMs - startMs;
  let untilMs = endMs;

  // From the last answer backwards. Requests in parallel are one wait, which the last to arrive decides.
  for (const request of needed.sort((a, b) => usedMs(b) - usedMs(a))) {
    const { entry } = request;
    const fromMs = Math.max(startMs, entry?.startTime || request.startMs);
    const waitMs = Math.min(untilMs, usedMs(request)) - fromMs;
    if (waitMs > 0 && request.answeredMs <= endMs + ROUNDING_MS) {
      untilMs = fromMs;
      renderMs -= waitMs;
      add("request", waitMs);
      if (entry) {
        addServerStages(add, entry, waitMs);
        // The few milliseconds by which it began before another are no wait for it.
        if (waitMs > entry.duration / 10) waitedFor.push(entry);
      }
    }
  }
  add("render", renderMs);
  add("paint", paintedAfter(endMs) - endMs);
  return waitedFor;
};
