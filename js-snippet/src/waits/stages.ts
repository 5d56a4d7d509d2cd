// The requests that the user waited for, and the stages that follow from them.
import type { Measurement } from "../api";
import { LATE_END_MS, type PageRequest, REACTION_MS, ROUNDING_MS, finishedMs, usedMs } from "./requests";

/** The part of a wait that one request took. */
export interface Share {
  _request: PageRequest;
  _waitMs: number;
}

/** A framework that renders in slices may pause for this large a part of the download before it goes on. */
export const PAUSE_SHARE = 0.3;

export const beganMs = (request: PageRequest): number => request._entry?.startTime || request._startMs;

/** Another site's script is seldom needed, and a socket or a stream always has just brought something. */
const isLikely = (request: PageRequest, endMs: number): boolean =>
  !request._messagesMs && finishedMs(request) < endMs + LATE_END_MS && !(request._isThirdParty && request._kind == "code");

/**
 * Walks back from the end: what had just arrived when the page went on, what had just arrived when that was asked
 * for, and so on. Requests in parallel are one wait, which the last to arrive decides.
 */
export const sharesOf = (needed: PageRequest[], startMs: number, endMs: number): Share[] => {
  const shares: Share[] = [];
  const answered = needed
    .filter((request) => request._answeredMs <= endMs + ROUNDING_MS)
    .sort((a, b) => usedMs(b, endMs) - usedMs(a, endMs));
  for (let untilMs = endMs; untilMs > startMs; ) {
    const earlier = answered.filter((request) => beganMs(request) < untilMs && usedMs(request, endMs) > startMs);
    const justArrived = earlier.filter((request) => {
      const arrivedMs = usedMs(request, endMs);
      return arrivedMs < untilMs + LATE_END_MS && untilMs - arrivedMs < REACTION_MS + (arrivedMs - beganMs(request)) * PAUSE_SHARE;
    });
    const likely = (request: PageRequest): boolean => isLikely(request, endMs);
    const request = justArrived.find(likely) || justArrived[0] || earlier.find(likely);
    if (!request) break;
    const fromMs = Math.max(startMs, beganMs(request));
    shares.push({ _request: request, _waitMs: Math.min(untilMs, usedMs(request, endMs)) - fromMs });
    untilMs = fromMs;
  }
  return shares;
};

/** The few milliseconds by which one began before another are no wait for it. */
export const waitedFor = (shares: Share[]): PageRequest[] =>
  shares
    .filter(({ _request: request, _waitMs: waitMs }) => waitMs > Math.min(REACTION_MS, (finishedMs(request) - beganMs(request)) / 10))
    .map((share) => share._request);

/** What a back end says that it spent. Absent on plain HTTP. */
export const serverTimings = (entry?: Partial<PerformanceResourceTiming>): Map<string, number> => {
  const durations = new Map<string, number>();
  for (const { name, duration } of entry?.serverTiming || []) {
    if (duration > 0) durations.set(name, (durations.get(name) || 0) + duration);
  }
  return durations;
};

/** The stages of a route change or an interaction. The back end's are cut down to the share that the user waited for. */
export const addStages = (add: Measurement["add"], shares: Share[], untilChangeMs: number, paintMs: number): void => {
  let renderMs = untilChangeMs;
  for (const { _request: request, _waitMs: waitMs } of shares) {
    renderMs -= waitMs;
    add("request", waitMs);
    for (const [name, durationMs] of serverTimings(request._entry)) {
      add("server-" + name, Math.min(durationMs / request._entry!.duration, 1) * waitMs);
    }
  }
  add("render", renderMs);
  add("paint", paintMs);
};
