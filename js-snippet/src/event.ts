import type { Outcome } from "./api";
import { type Mark, jumped } from "./clock";
import { explainer } from "./explainer";
import { text } from "./names";
import { type Durations, activationMs, networkPhases } from "./navigation";
import { type BeaconEvent, type DropReason, type Kind, submit } from "./outbox";
import { randomId } from "./view";
import { interruptionBetween, whenActive } from "./visibility";

/** `added` marks a duration that was measured elsewhere, and so has no place in time. */
export type Span = [stage: string, from: Mark, to: Mark, added?: boolean];

/** The fields of an event that are not worked out from its marks. */
export interface Labels {
  name: string;
  kind: Kind;
  outcome: Outcome;
  trace?: string;
  route?: boolean;
}

export type Finished = [start: Mark, end: Mark, spans: Span[], waitedFor?: PerformanceResourceTiming[]];

/** Turns marks into an event, or counts why there is none. This is the only place where they are subtracted. */
export const record = (labels: Labels, finished: Finished, reason?: DropReason | false): unknown =>
  whenActive(() => {
    const [start, end, spans] = finished;
    const beforeOpening = (mark: Mark): boolean => activationMs() > 0 && mark[1] < activationMs();
    const duration = (from: Mark, to: Mark): number =>
      Math.round(beforeOpening(from) ? to[1] - activationMs() : to[0] - from[0]);
    // No prototype, so that a stage may be called "constructor".
    const stages = { __proto__: null } as unknown as Durations;
    const event: BeaconEvent = {
      ...labels,
      id: randomId(),
      name: text(labels.name),
      total: duration(start, end),
      stages,
      network: labels.kind == "load" ? networkPhases(start[1]) : undefined,
    };

    for (const [stage, from, to, added] of spans) {
      const stageMs = duration(from, to);
      // The collector works out "unaccounted" itself.
      if (stageMs >= 0 && (added || to[1] <= end[1]) && stage != "unaccounted") {
        stages[stage] = (stages[stage] || 0) + stageMs;
        reason ||= jumped(start, to) && "clock";
      }
    }
    reason ||=
      (jumped(start, end) && "clock") ||
      // An end before the start is a page that was hidden before this began, and then closed.
      ((end[1] < start[1] || beforeOpening(end)) && "hidden") ||
      interruptionBetween(start[1], end[1]);
    if (explainer && !reason) explainer(event, finished, () => submit(event, end[1]));
    else submit(event, end[1], reason);
  });
