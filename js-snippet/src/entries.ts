import { guard } from "./guard";

export const supports = (entryType: string): boolean => PerformanceObserver.supportedEntryTypes.includes(entryType);

/** Hands over each performance entry of a type, with those from before this script ran. */
export const observeEntries = (type: string, action: (entry: never) => unknown): unknown =>
  supports(type) &&
  new PerformanceObserver((list) =>
    list.getEntries().map(guard(action as (entry: PerformanceEntry) => unknown)),
  ).observe({
    type,
    buffered: true,
  });
