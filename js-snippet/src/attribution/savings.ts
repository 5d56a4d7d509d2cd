// What an event would gain if a target took no time. That is less than the target's time when the
// page would then have had to wait for something that ran beside it.
import { AT_ONCE_MS, type Activity, byStart, finishedMs, precedes } from "../waits/activity";

/**
 * The activities on the path, and those of `others` that the page would have had to wait for instead: the ones that it
 * asked for at its start, together with one of these, or in answer to one. The rest began by a timer, as trackers do.
 */
export const awaitedActivities = (startMs: number, onPath: Activity[], others: Activity[]): Activity[] => {
  const awaited = [...onPath];
  for (const other of byStart(others)) {
    const isRelated =
      other._startMs < startMs + AT_ONCE_MS ||
      awaited.some(
        (known) => Math.abs(other._startMs - known._startMs) < AT_ONCE_MS || precedes(known, other._startMs),
      );
    if (isRelated) awaited.push(other);
  }
  return byStart(awaited);
};

/**
 * Plays the event again with some activities taking no time. Whatever began, and the end itself, waits for all
 * that had finished by then, and follows the last of that as closely as it did. A page can go on as soon as it has
 * the headers, so a body that ends a moment later counts as finished.
 */
export const savedMs = (
  startMs: number,
  endMs: number,
  awaited: Activity[],
  isRemoved: (activity: Activity) => boolean,
): number => {
  const played = [{ _endMs: startMs, _newEndMs: startMs }];
  const newTimeOf = (ms: number): number => {
    const finished = played.filter((activity) => activity._endMs <= ms + AT_ONCE_MS);
    return (
      Math.max(...finished.map((activity) => activity._newEndMs)) +
      ms -
      Math.max(...finished.map((activity) => activity._endMs))
    );
  };
  for (const activity of awaited) {
    const fromMs = Math.max(activity._startMs, startMs);
    const toMs = Math.min(finishedMs(activity), endMs);
    played.push({ _endMs: toMs, _newEndMs: newTimeOf(fromMs) + (isRemoved(activity) ? 0 : toMs - fromMs) });
  }
  return endMs - newTimeOf(endMs);
};
