import type { Metric } from "./api";
import { callTime } from "./calls";
import { text } from "./names";
import { type BeaconVital, flush, submit } from "./outbox";

/** The element and the phases, of all that the library's attribution build gives. The rest holds addresses and nodes. */
const KEPT = /(arget|element|Byte|Delay|Duration)$/;

export const vital = (metric: Metric, page: string): void => {
  const item: BeaconVital = { id: metric.id, metric: metric.name, value: metric.value, name: text(page), navigationType: metric.navigationType };
  for (const key in metric.attribution) {
    if (KEPT.test(key)) item.attribution = { ...item.attribution, [key]: metric.attribution[key as never] };
  }
  submit(item, callTime()._pageMs);
  // LCP, INP and CLS are reported as the page is hidden, which can be after the flush for that.
  if (document.hidden) void flush();
};
