// Finds what the user waited for by walking back from the end: what had just finished when the page went
// on, what had just finished when that began, and so on. Whatever ran beside that path cost nothing.
import { ROUNDING_MS } from "../routes/requests";
import { PROMPT_MS, type Wait, runs } from "./waits";

/** A framework that renders in slices makes no long frame. Such a pause may be this large a part of the download. */
const PAUSE_SHARE = 0.3;

/** The downloads that the page was reacting to at a moment, by the best evidence that there is. */
export const causesAt = (atMs: number, downloads: Wait[]): Wait[] => {
  // Pages seldom wait for images and fonts, and load so many that one has always just arrived.
  for (const isBackground of [false, true]) {
    for (const pauseShare of [0, PAUSE_SHARE]) {
      const causes = downloads.filter(
        (wait) =>
          !wait.isBackground != isBackground &&
          wait.answeredMs! < atMs + ROUNDING_MS &&
          atMs < wait.endMs + PROMPT_MS + (wait.endMs - wait.startMs) * pauseShare,
      );
      if (causes[0]) return causes;
    }
  }
  return [];
};

/**
 * The waits on the path, the latest first, each cut down to its part of it. `certain` and the scripts that
 * ran held the page up for as long as they lasted. One of `possible` did only if the page reacted to it:
 * at one of `reactionsMs`, or by beginning something else on the path.
 */
export const criticalPath = (
  startMs: number,
  endMs: number,
  certain: Wait[],
  possible: Wait[],
  reactionsMs: number[],
): Wait[] => {
  const path: Wait[] = [];
  const awaited = [...runs, ...certain];
  const addCauses = (atMs: number): unknown =>
    // A script cannot have reacted to what arrived while it ran.
    awaited.push(...causesAt(runs.find((run) => run.startMs < atMs && atMs <= run.endMs)?.startMs || atMs, possible));
  reactionsMs.map(addCauses);
  while (endMs > startMs) {
    const last = awaited.filter((wait) => wait.startMs < endMs).sort((a, b) => b.endMs - a.endMs)[0];
    if (!last || last.endMs <= startMs) break;
    path.push({ ...last, startMs: Math.max(last.startMs, startMs), endMs: Math.min(last.endMs, endMs) });
    addCauses((endMs = last.startMs));
  }
  return path;
};
