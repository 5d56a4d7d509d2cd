// Adds automatic stages, targets and a trace to a finished event.
import type { Finished, Span } from "../event";
import { activationMs } from "../navigation";
import type { BeaconEvent } from "../outbox";
import { type Step, criticalPath } from "./critical-path";
import { loadPath, loadStage, restStage } from "./load";
import { targetsOf } from "./targets";
import { documentTrace, traceOf } from "./trace";
import { download, waitsBetween } from "./waits";

/** The app's stage that holds the largest part of a step, unless that is only its edge. */
const markedStage = ([, fromMs, toMs]: Step, spans: Span[]): string | undefined => {
  const overlapMs = ([, from, to]: Span): number => Math.min(toMs, to[1]) - Math.max(fromMs, from[1]);
  return spans.filter((span) => overlapMs(span) > (toMs - fromMs) / 4).sort((a, b) => overlapMs(b) - overlapMs(a))[0]?.[0];
};

const addLoadStages = ({ stages, total }: BeaconEvent, steps: Step[], endMs: number): void => {
  let restMs = total - (stages.paint || 0);
  const add = (stage: string, ms: number): void => {
    ms = Math.min(Math.round(ms), restMs);
    if (ms > 0) stages[stage] = (stages[stage] || 0) + ms;
    restMs -= Math.max(ms, 0);
  };
  for (const step of [...steps].reverse()) add(loadStage(step), Math.min(step[2], endMs) - step[1]);
  add(restStage(endMs), restMs);
};

export const explain = (event: BeaconEvent, [start, end, spans, waitedFor]: Finished, ignored: RegExp): void => {
  const isLoad = event.kind == "load";
  const startMs = Math.max(start[1], activationMs());
  const marked = spans.filter((span) => !span[3]);
  // The app made its last call before the wait for a frame.
  const doneMs = (marked.find((span) => span[0] == "paint" && span[2] == end)?.[1] || end)[1];
  const marksMs = marked.flatMap((span) => [span[1][1], span[2][1]]).filter((ms) => ms <= doneMs);
  const waits = waitsBetween(startMs, end[1]);
  const scripts = waits.filter((wait) => !wait.entry);
  const downloads = waits.filter((wait) => wait.entry && !ignored.test(wait.url));
  const automatic = isLoad && spans.every((span) => span[0] == "paint");
  let stageOf = (step: Step): string | undefined => markedStage(step, marked);
  let steps: Step[];

  if (isLoad) steps = loadPath(startMs, end[1], scripts, downloads, marksMs);
  else if (waitedFor) {
    steps = criticalPath(startMs, end[1], [...scripts, ...waitedFor.map(download)], [], []);
    stageOf = ([wait]) => (wait.entry ? "request" : "render");
  } else steps = criticalPath(startMs, end[1], scripts, downloads, [...marksMs, doneMs]);

  if (automatic) {
    addLoadStages(event, steps, doneMs);
    stageOf = (step) => (step[1] < doneMs ? loadStage(step) : "paint");
  }
  const targets = targetsOf(steps, event.total, stageOf);
  if (targets[0]) event.attribution = targets;
  event.trace ||= (isLoad && documentTrace()) || steps.map(([wait]) => traceOf(wait.entry)).find(Boolean);
};
