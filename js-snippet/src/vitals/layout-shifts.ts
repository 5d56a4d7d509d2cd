import type { LayoutShift, Reading } from "./entries";
import { selectorOf } from "./selector";

const MAX_GAP_MS = 1000;
const MAX_WINDOW_MS = 5000;

export interface LayoutShifts {
  _add(shift: LayoutShift): void;
  _read(): Reading;
}

/** CLS: the largest sum of unexpected shifts in one session window, and what moved in that window's largest shift. */
export const trackLayoutShifts = (): LayoutShifts => {
  let worst: NonNullable<Reading> = { value: 0 };
  let windowStartMs = -Infinity;
  let lastShiftMs = -Infinity;
  let sum = 0;
  let largestShift = 0;
  let largestShiftTarget: string | undefined;
  return {
    _add({ hadRecentInput, startTime, value, sources }) {
      if (hadRecentInput) return;
      if (startTime - lastShiftMs >= MAX_GAP_MS || startTime - windowStartMs >= MAX_WINDOW_MS) {
        windowStartMs = startTime;
        sum = largestShift = 0;
      }
      lastShiftMs = startTime;
      sum += value;
      if (value >= largestShift) {
        largestShift = value;
        // Now, because the element may be gone by the time that the page is left.
        largestShiftTarget = selectorOf((sources.find(({ node }) => node instanceof Element) || sources[0])?.node);
      }
      if (sum > worst.value) worst = { value: sum, attribution: { largestShiftTarget } };
    },
    _read: () => worst,
  };
};
