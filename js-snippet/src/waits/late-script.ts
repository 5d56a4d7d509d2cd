// Dating what was drawn before an async script arrived, from the paints that the browser has kept.
import { type Activity, finishedMs } from "./activity";
import type { Piece } from "./content";

/** A text that was the largest so far when it was painted. Its element is null once it has been removed. */
export interface LargestText {
  startTime: number;
  element: Element | null;
  size: number;
}

/** A paragraph, rather than a heading or a placeholder, in square pixels. */
const LARGE_PX = 15000;

/** When the main content was drawn that the script found; 0 if nothing says that it was after the first paint. */
export const drawnBeforeScriptMs = (
  found: Piece[],
  paints: LargestText[],
  downloads: Activity[],
  arrivedMs: number,
): number => {
  const shown = paints.filter(({ element }) => found.some((piece) => element?.contains(piece._text || null)));
  // A large text that is gone was drawn again as it was, as in hydration.
  const paint = paints.find((text) => text.size > LARGE_PX && (!text.element || shown.includes(text))) || shown.pop();
  // Otherwise a menu or a placeholder was painted first, and smaller texts followed when the last answer came.
  const answersMs = downloads.filter((download) => download._kind == "request").map(finishedMs);
  return paint?.startTime || Math.max(0, ...answersMs.filter((ms) => paints[0] && ms < arrivedMs));
};
