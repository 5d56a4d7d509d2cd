// Finds what the user waited for by walking back from the end: what had just finished when the page went
// on, what had just finished when that began, and so on. Whatever ran beside that path cost nothing.
import { ROUNDING_MS } from "../waits/requests";
import { PAUSE_SHARE } from "../waits/stages";
import type { Activity } from "./activities";

/** An activity's part of the path. */
export interface Step extends Activity {
  _whole: Activity;
}

/** How soon after its cause an effect must come to be taken for one. */
export const PROMPT_MS = 50;

/** The downloads that the page was reacting to at a moment, by the best evidence that there is. */
export const causesAt = (atMs: number, downloads: Activity[]): Activity[] => {
  // Pages seldom wait for images and fonts, and load so many that one has always just arrived.
  for (const isBackground of [false, true]) {
    for (const pauseShare of [0, PAUSE_SHARE]) {
      const causes = downloads.filter(
        ({ _request: request, _startMs: startMs, _endMs: endMs }) =>
          !request!._isBackground != isBackground &&
          request!._answeredMs < atMs + ROUNDING_MS &&
          atMs < endMs + PROMPT_MS + (endMs - startMs) * pauseShare,
      );
      if (causes[0]) return causes;
    }
  }
  return [];
};

/**
 * The steps of the path, the latest first. `certain` downloads and the scripts that ran held the page up for as
 * long as they lasted. One of `possible` did only if the page reacted to it: at one of `reactionsMs`, or by
 * beginning something else on the path.
 */
export const criticalPath = (
  startMs: number,
  endMs: number,
  certain: Activity[],
  possible: Activity[],
  reactionsMs: number[],
): Step[] => {
  const path: Step[] = [];
  const awaited = [...certain];
  const addCauses = (atMs: number): unknown => {
    const running = certain.find((run) => !run._request && run._startMs < atMs && atMs <= run._endMs);
    // A script cannot have reacted to what arrived while it ran.
    return awaited.push(...causesAt(running?._startMs || atMs, possible));
  };
  reactionsMs.map(addCauses);
  for (let untilMs = endMs; untilMs > startMs; addCauses(untilMs)) {
    const last = awaited.filter((activity) => activity._startMs < untilMs).sort((a, b) => b._endMs - a._endMs)[0];
    if (!last || last._endMs <= startMs) break;
    path.push({ ...last, _startMs: Math.max(last._startMs, startMs), _endMs: Math.min(last._endMs, untilMs), _whole: last });
    untilMs = last._startMs;
  }
  return path;
};
