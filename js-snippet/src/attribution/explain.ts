// Adds automatic stages, targets and a trace to a finished event.
import type { Finished } from "../event";
import { activationMs, navigation } from "../navigation";
import type { BeaconEvent } from "../outbox";
import { criticalPath } from "./critical-path";
import { loadPath, loadStage } from "./load";
import { targetsOf } from "./targets";
import { type Wait, downloadsUntil } from "./waits";

/** On plain HTTP there is no `serverTiming`, and across origins it is empty without `Timing-Allow-Origin`. */
const traceOf = (timing?: Partial<PerformanceResourceTiming>): string | undefined =>
  timing?.serverTiming?.find(({ name }) => name == "traceparent")?.description;

/** They add up to the total. `endMs` is before the wait for a frame, if that is a stage already. */
const addLoadStages = ({ stages, total }: BeaconEvent, path: Wait[], endMs: number): void => {
  let restMs = total - (stages.paint || 0);
  const add = (stage: string, ms: number): void => {
    if (ms >= 1) {
      stages[stage] = (stages[stage] || 0) + (ms | 0);
      restMs -= ms | 0;
    }
  };
  for (const wait of path) add(loadStage(wait), Math.min(wait.endMs, endMs) - wait.startMs);
  // A page that paints before its end has arrived was waiting for the part that it shows.
  add((navigation().responseEnd || Infinity) > endMs ? "document" : "render", restMs);
};

export const explain = (event: BeaconEvent, [start, end, spans, waitedFor]: Finished): void => {
  const isLoad = event.kind == "load";
  const startMs = Math.max(start[1], activationMs());
  const marked = spans.filter((span) => !span[3]);
  // The app made its last call before the wait for a frame.
  const lastCallMs = marked.find((span) => span[0] == "paint" && span[2] == end)?.[1][1] || end[1];
  const marksMs = marked.map((span) => Math.min(span[2][1], lastCallMs));
  const downloads = downloadsUntil(end[1]);
  const path = isLoad
    ? loadPath(startMs, end[1], downloads, marksMs)
    : criticalPath(
        startMs,
        end[1],
        downloads.filter((wait) => waitedFor?.includes(wait.entry!)),
        waitedFor ? [] : downloads,
        [...marksMs, lastCallMs],
      );
  const hasAutomaticStages = isLoad && spans.every((span) => span[0] == "paint");
  const stageOf = (wait: Wait): string | undefined => {
    const middleMs = (wait.startMs + wait.endMs) / 2;
    if (waitedFor) return wait.isRun ? "render" : "request";
    if (hasAutomaticStages && middleMs < lastCallMs) return loadStage(wait);
    return marked.find((span) => span[1][1] < middleMs && middleMs <= span[2][1])?.[0];
  };

  if (hasAutomaticStages) addLoadStages(event, path, lastCallMs);
  event.attribution = targetsOf(path, event.total, stageOf);
  event.trace ||=
    (isLoad && (traceOf(navigation()) || document.querySelector<HTMLMetaElement>("meta[name=traceparent]")?.content)) ||
    path.map((wait) => traceOf(wait.entry)).find(Boolean);
};
