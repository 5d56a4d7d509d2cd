// What is read of the browser's performance entries, which TypeScript's own library does not yet describe.

export interface LargestPaint extends PerformanceEntry {
  element: Element | null;
  renderTime: number;
  url: string;
}

/** The largest paint so far that an interaction has caused. It starts at that interaction. */
export interface InteractionPaint extends PerformanceEntry {
  interactionId: number;
  largestContentfulPaint?: LargestPaint;
}

/** It lasts from the interaction to its first contentful paint. */
export interface SoftNavigation extends PerformanceEntry {
  interactionId: number;
  getLargestInteractionContentfulPaint(): InteractionPaint | null;
}

export interface LayoutShift extends PerformanceEntry {
  hadRecentInput: boolean;
  value: number;
  sources: { node: Node | null }[];
}

export interface EventTiming extends PerformanceEventTiming {
  interactionId: number;
}

export const endOf = (entry: PerformanceEntry): number => entry.startTime + entry.duration;

/** A vital's value. The attribution has the keys of the web-vitals library, which the collector reads. */
export type Reading = { value: number; attribution?: object } | undefined;
