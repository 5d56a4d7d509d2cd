import type { LargestPaint, Reading } from "./entries";
import { selectorOf } from "./selector";

/** LCP for one paint, in its four phases. `value` and `firstByteMs` count from `startMs`. */
export const readLargestPaint = (paint: LargestPaint, value: number, startMs: number, firstByteMs: number): Reading => {
  const image = (performance.getEntriesByName(paint.url, "resource") as PerformanceResourceTiming[])
    .filter((entry) => entry.startTime <= paint.startTime)
    .pop();
  // Another origin's image has no `requestStart`, unless that origin allows it.
  const requestedMs = Math.max(firstByteMs, image ? (image.requestStart || image.startTime) - startMs : 0);
  const loadedMs = Math.min(value, Math.max(requestedMs, image ? image.responseEnd - startMs : 0));
  return {
    value,
    attribution: {
      target: selectorOf(paint.element),
      // The collector replaces the ids in its path.
      url: image?.name.replace(/[?#].*|;[^/?#]*/g, ""),
      timeToFirstByte: firstByteMs,
      resourceLoadDelay: requestedMs - firstByteMs,
      resourceLoadDuration: Math.max(0, loadedMs - requestedMs),
      elementRenderDelay: value - loadedMs,
    },
  };
};
