// What an event would gain if a target took no time. That is less than the target's time when the
// page would then have had to wait for something that ran beside it.
import { REACTION_MS, ROUNDING_MS } from "../waits/requests";
import type { Activity } from "./activities";
import { PROMPT_MS } from "./critical-path";

/**
 * The activities on the path, and those of `others` that the page would have had to wait for instead: the ones that it
 * asked for at its start, together with one of these, or in answer to one. The rest began by a timer, as trackers do.
 */
export const awaitedActivities = (startMs: number, onPath: Activity[], others: Activity[]): Activity[] => {
  const awaited = [...onPath];
  for (const other of [...others].sort((a, b) => a._startMs - b._startMs)) {
    const follows = (ms: number): boolean => other._startMs > ms - PROMPT_MS && other._startMs < ms + PROMPT_MS;
    const isRelated =
      other._startMs < startMs + PROMPT_MS ||
      awaited.some(
        (known) => follows(known._startMs) || (other._startMs > known._endMs - ROUNDING_MS && other._startMs < known._endMs + REACTION_MS),
      );
    if (isRelated && !awaited.includes(other)) awaited.push(other);
  }
  return awaited;
};

/**
 * Plays the event again with some activities taking no time. Whatever began, and the end itself, waits for all
 * that had finished by then, and follows the last of that as closely as it did.
 */
export const savedMs = (startMs: number, endMs: number, awaited: Activity[], isRemoved: (activity: Activity) => boolean): number => {
  const played: { _realEndMs: number; _newEndMs: number }[] = [];
  const newTimeOf = (realMs: number): number => {
    const finished = played.filter((activity) => activity._realEndMs <= realMs + ROUNDING_MS);
    const realLastMs = Math.max(startMs, ...finished.map((activity) => activity._realEndMs));
    return Math.max(startMs, ...finished.map((activity) => activity._newEndMs)) + realMs - realLastMs;
  };
  for (const activity of [...awaited].sort((a, b) => a._startMs - b._startMs)) {
    const fromMs = Math.max(startMs, activity._startMs);
    const toMs = Math.min(endMs, activity._endMs);
    played.push({ _realEndMs: toMs, _newEndMs: newTimeOf(fromMs) + (isRemoved(activity) ? 0 : toMs - fromMs) });
  }
  return endMs - newTimeOf(endMs);
};
