// Finding the end: the time by which most of the new content was there.
import type { Piece } from "./content";
import { type PageRequest, ROUNDING_MS, finishedMs } from "./requests";
import { REACTION_MS } from "./start";

const CONTENT_SHARE = 0.8;
const SUBSTANTIAL_VIEWPORT_SHARE = 0.02;
const MINOR_WEIGHT = 0.1;

/** Whether the page got an answer, or the end of its body, shortly before a time. */
export const precedes = (request: PageRequest, ms: number): boolean =>
  request.answeredMs <= ms + ROUNDING_MS && ms - finishedMs(request) < REACTION_MS;

/** The end is 0 if nothing new is showing. Substantial content is more than a heading or a spinner. */
export const findEnd = (
  pieces: Piece[],
  own: PageRequest[],
  polls: PageRequest[],
): [endMs: number, isSubstantial: boolean] => {
  let totalPx = 0;
  const runningTotalsPx = pieces
    .sort((a, b) => a.drawnMs - b.drawnMs)
    .map((piece) => {
      const caused = (request: PageRequest): boolean => precedes(request, piece.drawnMs);
      const isMinor = piece.isMinor || (polls.some(caused) && !own.some(caused));
      return (totalPx += (isMinor ? MINOR_WEIGHT : 1) * piece.weightPx);
    });
  return [
    pieces.find((_, index) => runningTotalsPx[index]! > totalPx * CONTENT_SHARE)?.drawnMs || 0,
    totalPx > innerWidth * innerHeight * SUBSTANTIAL_VIEWPORT_SHARE,
  ];
};
