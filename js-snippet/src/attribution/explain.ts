// Adds automatic stages, targets and a trace to a finished event.
import type { Finished } from "../event";
import { activationMs } from "../navigation";
import type { BeaconEvent } from "../outbox";
import { finishedMs, isPoll } from "../waits/activity";
import { type Step, criticalPath, hasJustArrived, isDoubtful } from "../waits/critical-path";
import { downloads } from "../waits/network";
import { blockingDownloads, documentDownload, paintCauses } from "./load";
import { awaitedActivities, savedMs } from "./savings";
import { runs } from "./scripts";
import { documentTarget, targetsOf } from "./targets";

/** On plain HTTP there is no `serverTiming`, and across origins it is empty without `Timing-Allow-Origin`. */
const traceOf = (timing?: Partial<PerformanceResourceTiming>): string | undefined =>
  timing?.serverTiming?.find(({ name }) => name == "traceparent")?.description;

/** They add up to the total. */
const addLoadStages = ({ stages, total }: BeaconEvent, path: Step[]): void => {
  let restMs = total - (stages.paint || 0);
  const add = (stage: string, ms: number): void => {
    if (ms > 0) {
      stages[stage] = (stages[stage] || 0) + ms;
      restMs -= ms;
    }
  };
  for (const step of path) add(step._activity._kind, (step._endMs - step._startMs) | 0);
  add("render", restMs);
};

export const explain = (
  event: BeaconEvent,
  { _start: start, _end: end, _stages: stages, _ending: ending }: Finished,
): void => {
  const isLoad = event.kind == "load";
  const startMs = Math.max(start._pageMs, activationMs());
  const marked = stages.filter((stage) => !stage._isAdded);
  // The app made its last call before the wait for a frame.
  const endMs = marked.find((stage) => stage._name == "paint" && stage._to == end)?._from._pageMs || end._pageMs;
  const page = documentDownload();
  const blocking = isLoad ? blockingDownloads(page, endMs) : [];

  // The watcher of waits knows what the content needed. Otherwise the app's calls tell, or the first paint.
  const waitedFor = ending?._waitedFor;
  const possible = waitedFor ? [] : isLoad && !marked[0] ? paintCauses(blocking, endMs) : downloads;
  const beforeMarks = possible.filter(
    (download) =>
      !download._isBackground && marked.some((stage) => hasJustArrived(download, Math.min(stage._to._pageMs, endMs))),
  );
  const certain = [...runs, ...blocking, ...(waitedFor || beforeMarks)];
  const path = criticalPath(startMs, endMs, certain, isLoad ? [page, ...possible] : possible);

  const hasAutomaticStages = isLoad && stages.every((stage) => stage._name == "paint");
  const stageOf = (step: Step): string | undefined => {
    const middleMs = (step._startMs + step._endMs) / 2;
    if (hasAutomaticStages) return step._activity._kind;
    if (waitedFor) return step._activity._kind == "execution" ? "render" : "request";
    return marked.find((stage) => stage._from._pageMs < middleMs && middleMs <= stage._to._pageMs)?._name;
  };
  const beside = (waitedFor ? downloads : possible).filter(
    (download) =>
      finishedMs(download) > startMs && !download._isBackground && !isPoll(download) && !isDoubtful(download, endMs),
  );
  const awaited = awaitedActivities(startMs, [...path.map((step) => step._activity), ...blocking], beside);

  if (hasAutomaticStages) addLoadStages(event, path);
  event.attribution = targetsOf(path, event.total, stageOf, (isRemoved) => savedMs(startMs, endMs, awaited, isRemoved));
  if (isLoad) event.attribution.push(documentTarget(event, page, startMs - activationMs()));
  event.trace ||=
    (isLoad && (traceOf(page._entry) || document.querySelector<HTMLMetaElement>("meta[name=traceparent]")?.content)) ||
    path.map((step) => traceOf(step._activity._entry)).find(Boolean);
};
