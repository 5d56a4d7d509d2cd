// Finding the end: the time by which most of the new content was there.
import type { Content, Piece } from "./content";

const CONTENT_SHARE = 0.8;
/** More than a heading or a spinner, as a share of the viewport. */
export const SUBSTANTIAL_SHARE = 0.02;
/** Enough to be what the user came for, even beside a placeholder. */
export const RICH_SHARE = 0.06;
/** A placeholder may take this long to fade out after the content has come. */
const FADE_MS = 500;

export const weightOf = (pieces: Piece[]): number => pieces.reduce((sumPx, piece) => sumPx + piece._weightPx, 0);

export const latestMs = (pieces: Piece[]): number => Math.max(0, ...pieces.map((piece) => piece._drawnMs));

/** When most of them were there; 0 if there are none. */
export const mostlyDrawnMs = (pieces: Piece[], factorOf: (piece: Piece) => number): number => {
  const sorted = [...pieces].sort((a, b) => a._drawnMs - b._drawnMs);
  let totalPx = 0;
  const runningTotalsPx = sorted.map((piece) => (totalPx += factorOf(piece) * piece._weightPx));
  return sorted.find((_, index) => runningTotalsPx[index]! > totalPx * CONTENT_SHARE)?._drawnMs || 0;
};

/**
 * A wait is not over while a splash screen hides the page, or a placeholder stands beside little else.
 * So a short answer, such as "No results", ends it however much is written around it.
 */
export const placeholdersGoneMs = (main: Piece[], content: Content): number => {
  const goneMs = content._placeholderGoneMs;
  const before = main.filter((piece) => piece._drawnMs < goneMs);
  const answerMs = latestMs(main.filter((piece) => piece._drawnMs <= goneMs));
  const isRich = weightOf(before) > content._viewportPx * RICH_SHARE;
  return Math.max(content._uncoveredMs, isRich ? 0 : answerMs > goneMs - FADE_MS ? answerMs : goneMs);
};

/** Whether the document brought substantial content of its own by a time, and nothing later outweighs that. */
export const isServerRendered = (main: Piece[], byMs: number, viewportPx: number): boolean => {
  const servedPx = weightOf(main.filter((piece) => piece._drawnMs <= byMs));
  return servedPx > viewportPx * SUBSTANTIAL_SHARE && servedPx * 2 >= weightOf(main);
};
