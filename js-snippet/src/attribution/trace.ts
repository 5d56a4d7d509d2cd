import { navigation } from "../navigation";

/** On plain HTTP there is no `serverTiming`, and across origins it is empty without `Timing-Allow-Origin`. */
export const traceOf = (entry?: Partial<PerformanceResourceTiming>): string | undefined =>
  entry?.serverTiming?.find((timing) => timing.name == "traceparent")?.description;

export const documentTrace = (): string | undefined =>
  traceOf(navigation()) || document.querySelector<HTMLMetaElement>("meta[name=traceparent]")?.content;
