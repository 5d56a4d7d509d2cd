// Adds automatic stages, targets and a trace to a finished event.
import type { Finished } from "../event";
import { activationMs, navigation } from "../navigation";
import type { BeaconEvent } from "../outbox";
import { type PageRequest, finishedMs, isPoll } from "../waits/requests";
import { type Activity, downloadsUntil, runs } from "./activities";
import { PROMPT_MS, type Step, criticalPath } from "./critical-path";
import { blockingDownloads, isDrawnByScript, loadStage, paintCauses, withStreamedDocument } from "./load";
import { awaitedActivities, savedMs } from "./savings";
import { documentTarget, targetsOf } from "./targets";

/** On plain HTTP there is no `serverTiming`, and across origins it is empty without `Timing-Allow-Origin`. */
const traceOf = (timing?: Partial<PerformanceResourceTiming>): string | undefined =>
  timing?.serverTiming?.find(({ name }) => name == "traceparent")?.description;

/** They add up to the total. `endMs` is before the wait for a frame, if that is a stage already. */
const addLoadStages = ({ stages, total }: BeaconEvent, path: Step[], endMs: number): void => {
  let restMs = total - (stages.paint || 0);
  const add = (stage: string, ms: number): void => {
    if (ms >= 1) {
      stages[stage] = (stages[stage] || 0) + Math.floor(ms);
      restMs -= Math.floor(ms);
    }
  };
  for (const step of path) add(loadStage(step), Math.min(step._endMs, endMs) - step._startMs);
  add("render", restMs);
};

/** Pages seldom wait for another site's script, or for what they send to another site. */
const mayBeAwaited = (request: PageRequest): boolean =>
  !request._messagesMs && !(request._isThirdParty && (request._kind == "code" || request._method == "POST"));

export const explain = (event: BeaconEvent, { _start: start, _end: end, _stages: stages, _ending: ending }: Finished): void => {
  const isLoad = event.kind == "load";
  const startMs = Math.max(start._pageMs, activationMs());
  const endMs = end._pageMs;
  const marked = stages.filter((stage) => !stage._isAdded);
  // The app made its last call before the wait for a frame.
  const lastCallMs = marked.find((stage) => stage._name == "paint" && stage._to == end)?._from._pageMs || endMs;
  const marksMs = marked.map((stage) => Math.min(stage._to._pageMs, lastCallMs));
  const waitedFor = ending?.waitedFor;
  const downloads = downloadsUntil(endMs);
  const complete = downloads.filter(({ _request: request }) => finishedMs(request!) < endMs + PROMPT_MS);
  const blocking = isLoad ? blockingDownloads(complete, endMs) : [];

  // The watcher of waits knows what the content needed. Otherwise the app's calls tell, or the first paint.
  let certain = downloads.filter((download) => waitedFor?.includes(download._request!));
  let possible = waitedFor ? [] : downloads.filter((download) => complete.includes(download) || download._request!._kind == "data");
  let reactionsMs = [...marksMs, lastCallMs];
  if (isLoad && !waitedFor && !marksMs[0]) {
    certain = paintCauses(complete, endMs);
    possible = possible.filter((download) => !download._request!._isBackground);
    if (!isDrawnByScript(blocking, endMs)) reactionsMs = [];
  }
  let path = criticalPath(startMs, endMs, [...runs, ...blocking, ...certain], possible, reactionsMs);
  if (isLoad) path = withStreamedDocument(path, startMs, lastCallMs);

  const hasAutomaticStages = isLoad && stages.every((stage) => stage._name == "paint");
  const stageOf = (step: Step): string | undefined => {
    const middleMs = (step._startMs + step._endMs) / 2;
    if (hasAutomaticStages && middleMs < lastCallMs) return loadStage(step);
    if (waitedFor) return step._request ? "request" : "render";
    return marked.find((stage) => stage._from._pageMs < middleMs && middleMs <= stage._to._pageMs)?._name;
  };
  const couldReplace = ({ _request: request, _endMs: finishedAtMs }: Activity): boolean =>
    finishedAtMs > startMs &&
    mayBeAwaited(request!) &&
    (waitedFor ? ending.needed!.includes(request!) : !!reactionsMs[0] && !request!._isBackground && !isPoll(request!, startMs));
  const awaited = awaitedActivities(startMs, [...path.map((step) => step._whole), ...blocking], complete.filter(couldReplace));

  if (hasAutomaticStages) addLoadStages(event, path, lastCallMs);
  event.attribution = [
    ...targetsOf(path, event.total, stageOf, (isRemoved) => savedMs(startMs, endMs, awaited, isRemoved)),
    ...(isLoad ? documentTarget(event) : []),
  ];
  event.trace ||=
    (isLoad && (traceOf(navigation()) || document.querySelector<HTMLMetaElement>("meta[name=traceparent]")?.content)) ||
    path.map((step) => traceOf(step._request?._entry)).find(Boolean);
};
