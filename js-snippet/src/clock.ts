/** One moment on both clocks: `Date.now()` gives the durations and `performance.now()` checks them. */
export type Mark = [wallMs: number, pageMs: number];

/** Above the rounding of browsers that blur their timers, and below what a user would notice. */
const TOLERANCE_MS = 50;

let first: Mark | undefined;
let latest: Mark | undefined;

/** The wall time at which a jump was last noticed. */
export let jumpSeenAt = 0;

export const jumped = (from: Mark, to: Mark): boolean =>
  Math.abs(to[0] - from[0] - to[1] + from[1]) > TOLERANCE_MS;

/** The mark for a page time shortly before or after another mark. */
export const near = (mark: Mark, pageMs: number): Mark => [mark[0] - mark[1] + pageMs, pageMs];

const read = (): Mark => [Date.now(), performance.now()];

export const now = (): Mark => {
  let mark = read();
  // A busy machine can pause the page between the two clocks, which looks like a jump until read again.
  if (!latest || jumped(latest, mark)) mark = read();
  first ||= mark;
  if (jumped(latest || mark, mark)) jumpSeenAt = mark[0];
  return (latest = mark);
};

/**
 * The mark for a time that the browser recorded while it loaded the page. It is not worked out from
 * `performance.timeOrigin`, which need not agree with `Date.now()` in a browser that has run for long.
 */
export const sinceNavigation = (pageMs: number): Mark => near(first || now(), pageMs);
