import { type Mark, now, sinceNavigation } from "./clock";
import { guard, listen } from "./guard";
import { activationMs } from "./navigation";

type Interruption = "hidden" | "dialog";

/** The past periods in which the user was not waiting for the page. */
export const interruptions: [fromMs: number, toMs: number, by: Interruption][] = [];

/** When the page was hidden, for as long as it stays so. */
export let hiddenSince: Mark | undefined;

export const prerendering = (): boolean | undefined => (document as { prerendering?: boolean }).prerendering;

/** Runs at once, or when a prerendered page is opened, which may be never. */
export const whenActive = (action: () => unknown): unknown =>
  prerendering() ? listen("prerenderingchange", action) : guard(action)();

export const setHidden = (hidden: boolean, mark: Mark): void => {
  if (hiddenSince && !hidden) interruptions.push([hiddenSince[1], mark[1], "hidden"]);
  hiddenSince = hidden ? hiddenSince || mark : undefined;
};

export const interruptionBetween = (fromMs: number, toMs: number): Interruption | undefined =>
  hiddenSince && hiddenSince[1] < toMs
    ? "hidden"
    : interruptions.find((period) => period[0] < toMs && period[1] > fromMs)?.[2];

/** A restore begins at the user's action, a little before the browser calls the page visible again. */
export const restoreAt = (mark: Mark): void => {
  setHidden(false, mark);
  for (const period of interruptions) period[1] = Math.min(period[1], mark[1]);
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
