import type { Metric } from "./api";
import { callTime } from "./calls";
import { text } from "./names";
import { flush, submit } from "./outbox";

export const vital = (metric: Metric, page: string): void => {
  submit({ id: metric.id, metric: metric.name, value: metric.value, name: text(page) }, callTime()[1]);
  // LCP, INP and CLS are reported as the page is hidden, which can be after the flush for that.
  if (document.hidden) void flush();
};
