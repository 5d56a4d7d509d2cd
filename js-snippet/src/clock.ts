/** One moment on both clocks: `Date.now()` gives the durations and `performance.now()` checks them. */
export type Mark = [wallMs: number, pageMs: number];

/** Above the rounding of browsers that blur their timers, and below what a user would notice. */
const TOLERANCE_MS = 50;

let latest: Mark | undefined;

/** The wall time at which a jump was last noticed. */
export let jumpSeenAt = 0;

export const jumped = (from: Mark, to: Mark): boolean =>
  Math.abs(to[0] - from[0] - to[1] + from[1]) > TOLERANCE_MS;

/** The mark for a time that the browser recorded while it loaded the page. */
export const sinceNavigation = (pageMs: number): Mark => [performance.timeOrigin + pageMs, pageMs];

/** The mark for a page time shortly before or after another mark. */
export const near = (mark: Mark, pageMs: number): Mark => [mark[0] - mark[1] + pageMs, pageMs];

export const now = (): Mark => {
  const mark: Mark = [Date.now(), performance.now()];
  if (jumped(latest || sinceNavigation(0), mark)) jumpSeenAt = mark[0];
  return (latest = mark);
};
