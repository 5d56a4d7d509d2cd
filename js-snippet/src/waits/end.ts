// Finding the end: the time by which most of the new content was there.
import type { Content, Piece } from "./content";

const CONTENT_SHARE = 0.8;
/** More than a heading or a spinner, as a share of the viewport. */
export const SUBSTANTIAL_SHARE = 0.02;
/** Enough to be what the user came for, even beside a placeholder. An error message is less. */
export const RICH_SHARE = 0.06;
/** A placeholder may take this long to fade out after the content has come. */
const FADE_MS = 500;

export const weightOf = (pieces: Piece[]): number => {
  let weight = 0;
  for (const piece of pieces) weight += piece._weight;
  return weight;
};

export const latestMs = (pieces: Piece[]): number => Math.max(0, ...pieces.map((piece) => piece._drawnMs));

/** When most of them were there; 0 if there are none. */
export const mostlyDrawnMs = (pieces: Piece[], factorOf: (piece: Piece) => number): number => {
  let total = 0;
  const runningTotals = pieces
    .sort((a, b) => a._drawnMs - b._drawnMs)
    .map((piece) => (total += factorOf(piece) * piece._weight));
  return pieces.find((_, index) => runningTotals[index]! > total * CONTENT_SHARE)?._drawnMs || 0;
};

/**
 * A wait is not over while a splash screen hides the page, or a placeholder stands beside little else.
 * So a short answer, such as "No results", ends it even if a heading and some words came before.
 */
export const placeholdersGoneMs = (main: Piece[], content: Content): number => {
  const goneMs = content._placeholderGoneMs;
  const answerMs = latestMs(main.filter((piece) => piece._drawnMs <= goneMs));
  const wasRich = weightOf(main.filter((piece) => piece._drawnMs < goneMs)) > RICH_SHARE;
  return Math.max(content._uncoveredMs, wasRich ? 0 : answerMs > goneMs - FADE_MS ? answerMs : goneMs);
};
