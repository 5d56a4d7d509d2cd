// Finds what the user waited for by walking back from the end: what had just finished when the page went
// on, what had just finished when that began, and so on. Whatever ran beside that path cost nothing.
import { AT_ONCE_MS, type Activity, ROUNDING_MS, finishedMs, isThirdParty } from "./activity";

/** An activity's part of the path. */
export interface Step {
  _activity: Activity;
  _startMs: number;
  _endMs: number;
}

/** A framework that renders in slices makes no long frame. Such a pause may be this large a part of the download. */
const PAUSE_SHARE = 0.3;

/** Whether the page may have been reacting to it at a time. So it may to a body that is still streaming. */
export const hasJustArrived = (activity: Activity, ms: number): boolean =>
  activity._answeredMs < ms + ROUNDING_MS &&
  ms < finishedMs(activity) + AT_ONCE_MS + (finishedMs(activity) - activity._startMs) * PAUSE_SHARE;

/** A socket or a stream has always just brought something, and pages seldom wait for another site's script or tracker. */
export const isDoubtful = (activity: Activity, endMs: number): unknown =>
  activity._isSocket ||
  finishedMs(activity) > endMs + AT_ONCE_MS ||
  ((activity._kind == "scripts" || activity._method == "POST") && isThirdParty(activity));

/**
 * The steps of the path, the latest first. Of activities in parallel, the last to finish has the time. One
 * that is `certain` held the page up for as long as it lasted, and another only if the page went on right after it.
 */
export const criticalPath = (startMs: number, endMs: number, certain: Activity[], possible: Activity[]): Step[] => {
  const path: Step[] = [];
  const all = [...certain, ...possible]
    // The script that ends a wait runs on for a while after that.
    .filter(
      (activity) =>
        (activity._kind == "execution" || activity._answeredMs < endMs + ROUNDING_MS) && finishedMs(activity) > startMs,
    )
    .sort((a, b) => finishedMs(b) - finishedMs(a));
  for (let untilMs = endMs; untilMs > startMs;) {
    const earlier = all.filter((activity) => activity._startMs < untilMs);
    const causes = earlier.filter((activity) => hasJustArrived(activity, untilMs));
    const lastCertain = earlier.find((other) => certain.includes(other));
    const activity =
      causes.find((cause) => certain.includes(cause)) ||
      (lastCertain && finishedMs(lastCertain) > untilMs && lastCertain) ||
      causes.find((cause) => !cause._isBackground && !isDoubtful(cause, untilMs)) ||
      causes[0] ||
      lastCertain;
    if (!activity) break;
    path.push({
      _activity: activity,
      _startMs: Math.max(activity._startMs, startMs),
      _endMs: Math.min(finishedMs(activity), untilMs),
    });
    untilMs = activity._startMs;
  }
  return path;
};
