// Finds what the user waited for by walking back from the end: what had just finished when the page went
// on, what had just finished when that began, and so on. Whatever ran beside that path cost nothing.
import { PROMPT_MS, type Wait } from "./waits";

/** The part of a wait that lies on the path. */
export type Step = [wait: Wait, fromMs: number, toMs: number];

/** Firefox and Safari round their clocks to a millisecond. */
const ROUNDING_MS = 2;
/** A pause after a download that is this small a part of it does not break the chain. */
const PAUSE_SHARE = 0.1;

export const isRequest = (wait: Wait): boolean => /^(fetch|xml)/.test(wait.entry!.initiatorType);
export const isScriptFile = (wait: Wait): boolean =>
  wait.entry!.initiatorType == "script" || /\.m?js($|\?)/.test(wait.url);
/** Pages seldom wait for images and fonts, and load so many that one has always just arrived. */
export const isDataOrCode = (wait: Wait): boolean => isRequest(wait) || isScriptFile(wait);

/** The downloads that the page was reacting to at a moment, by the best evidence that there is. */
const causesAt = (atMs: number, downloads: Wait[]): Wait[] => {
  const justBefore = (wait: Wait, endMs: number): boolean =>
    endMs < atMs + ROUNDING_MS && atMs < endMs + PROMPT_MS + (endMs - wait.fromMs) * PAUSE_SHARE;
  const begun = downloads.filter((wait) => wait.fromMs < atMs - ROUNDING_MS);
  // fetch resolves at the headers, and the app may go on without the body.
  const arrived = begun.filter(
    (wait) => justBefore(wait, wait.toMs) || (isRequest(wait) && justBefore(wait, wait.entry!.responseStart || NaN)),
  );
  // A framework that renders in slices makes no long frame, but is never idle either.
  const keptBusy = begun.filter((wait) => wait.toMs < atMs && atMs < wait.busyUntilMs! + PROMPT_MS);
  return [arrived.filter(isDataOrCode), keptBusy.filter(isDataOrCode)].find((causes) => causes[0]) || arrived;
};

/**
 * `certain` held the page up for as long as they lasted. One of `possible` did only if the page reacted
 * to it: at one of `reactionsMs`, or by beginning something else on the path.
 */
export const criticalPath = (
  startMs: number,
  endMs: number,
  certain: Wait[],
  possible: Wait[],
  reactionsMs: number[],
): Step[] => {
  const steps: Step[] = [];
  const awaited = new Set(certain);
  const addCauses = (atMs: number): void => {
    // A script cannot have reacted to what arrived while it ran.
    const script = certain.find((wait) => !wait.entry && wait.fromMs < atMs && atMs < wait.toMs + ROUNDING_MS);
    for (const cause of causesAt(script?.fromMs ?? atMs, possible)) awaited.add(cause);
  };
  reactionsMs.forEach(addCauses);
  while (endMs > startMs) {
    let last: Wait | undefined;
    for (const wait of awaited) {
      if (wait.fromMs < endMs && wait.toMs > (last?.toMs ?? startMs)) last = wait;
    }
    if (!last) break;
    steps.push([last, Math.max(last.fromMs, startMs), Math.min(last.toMs, endMs)]);
    addCauses((endMs = last.fromMs));
  }
  return steps;
};
