import { type Mark, now, sinceNavigation } from "./clock";
import { guard, listen } from "./guard";
import { activationMs } from "./navigation";

/** A period in which the user was not waiting for the page. */
export interface Interruption {
  _fromMs: number;
  _toMs: number;
  /** The name of the dialog that was open. Without one, the page was hidden. */
  _dialog?: string;
}

/** Those that are over. */
export const interruptions: Interruption[] = [];

/** When the page was hidden, for as long as it stays so. */
export let hiddenSince: Mark | undefined;

export const prerendering = (): boolean | undefined => (document as { prerendering?: boolean }).prerendering;

/** Runs at once, or when a prerendered page is opened, which may be never. */
export const whenActive = (action: () => unknown): unknown =>
  prerendering() ? listen("prerenderingchange", action) : guard(action)();

export const setHidden = (hidden: boolean, mark: Mark): void => {
  if (hiddenSince && !hidden) interruptions.push({ _fromMs: hiddenSince._pageMs, _toMs: mark._pageMs });
  hiddenSince = hidden ? hiddenSince || mark : undefined;
};

export const interruptionBetween = (fromMs: number, toMs: number): Interruption | undefined =>
  hiddenSince && hiddenSince._pageMs < toMs
    ? { _fromMs: hiddenSince._pageMs, _toMs: Infinity }
    : interruptions.find((period) => period._fromMs < toMs && period._toMs > fromMs);

export const wasHiddenBetween = (fromMs: number, toMs: number): boolean => {
  const interruption = interruptionBetween(fromMs, toMs);
  return !!interruption && !interruption._dialog;
};

/** A restore begins at the user's action, a little before the browser calls the page visible again. */
export const restoreAt = (mark: Mark): void => {
  setHidden(false, mark);
  for (const period of interruptions) period._toMs = Math.min(period._toMs, mark._pageMs);
  setHidden(document.hidden, mark);
};

export const watchVisibility = (onHide: () => unknown): void => {
  // Chromium keeps the changes from before this script ran. A prerendered page begins as hidden.
  for (const entry of performance.getEntriesByType("visibility-state")) {
    if (entry.startTime >= activationMs()) setHidden(entry.name == "hidden", sinceNavigation(entry.startTime));
  }
  setHidden(document.hidden, sinceNavigation(0));
  listen("visibilitychange", () => {
    setHidden(document.hidden, now());
    if (document.hidden) onHide();
  });
};
