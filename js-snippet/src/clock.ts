/** One moment on both clocks: `Date.now()` gives the durations and `performance.now()` checks them. */
export interface Mark {
  _wallMs: number;
  _pageMs: number;
}

/** Above the rounding of browsers that blur their timers, and below what a user would notice. */
const TOLERANCE_MS = 50;

let first: Mark | undefined;
let latest: Mark | undefined;

/** The wall time at which a jump was last noticed. */
export let jumpSeenAt = 0;

export const jumped = (from: Mark, to: Mark): boolean =>
  Math.abs(to._wallMs - from._wallMs - (to._pageMs - from._pageMs)) > TOLERANCE_MS;

/** The mark for a page time shortly before or after another mark. */
export const near = (mark: Mark, pageMs: number): Mark => ({
  _wallMs: mark._wallMs - mark._pageMs + pageMs,
  _pageMs: pageMs,
});

const read = (): Mark => ({ _wallMs: Date.now(), _pageMs: performance.now() });

export const now = (): Mark => {
  let mark = read();
  // A busy machine can pause the page between the two clocks, which looks like a jump until read again.
  if (!latest || jumped(latest, mark)) mark = read();
  first ||= mark;
  if (jumped(latest || mark, mark)) jumpSeenAt = mark._wallMs;
  return (latest = mark);
};

/**
 * The mark for a time that the browser recorded while it loaded the page. It is not worked out from
 * `performance.timeOrigin`, which need not agree with `Date.now()` in a browser that has run for long.
 */
export const sinceNavigation = (pageMs: number): Mark => near(first || now(), pageMs);
