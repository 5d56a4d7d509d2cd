import type { Outcome } from "./api";
import { cacheOf } from "./cache";
import { type Mark, jumped, near } from "./clock";
import { explainer } from "./explainer";
import { text } from "./names";
import { type Durations, activationMs, navigation, navigationType, networkPhases } from "./navigation";
import { type BeaconEvent, type DropReason, type Kind, submit } from "./outbox";
import { randomId } from "./view";
import { interruptionBetween, whenActive } from "./visibility";
import type { WaitEnd } from "./wait-api";

export interface Stage {
  _name: string;
  _from: Mark;
  _to: Mark;
  /** Its duration was measured elsewhere, so it has no place in time. */
  _isAdded?: boolean;
}

export type LoadEnd = "content" | "paint" | "manual";

/** The fields of an event that are not worked out from its marks. */
export interface Labels {
  name: string;
  kind: Kind;
  outcome: Outcome;
  trace?: string;
  /** The name was made from the address, so the app's route patterns apply to it. */
  route?: boolean;
  end?: LoadEnd;
}

export interface Finished {
  _start: Mark;
  _end: Mark;
  _stages: Stage[];
  _ending?: WaitEnd;
}

/** Turns marks into an event, or counts why there is none. This is the only place where they are subtracted. */
export const record = (labels: Labels, finished: Finished, reason?: DropReason | false): unknown =>
  whenActive(() => {
    const start = finished._start;
    let interruption = interruptionBetween(start._pageMs, finished._end._pageMs);
    // The alert is how the user learnt of the error, so that is where their wait ended.
    if (labels.outcome == "error" && interruption?._dialog == "alert" && interruption._fromMs >= start._pageMs) {
      finished._end = near(start, interruption._fromMs);
      interruption = undefined;
    }
    const end = finished._end;
    const beforeOpening = (mark: Mark): boolean => activationMs() > 0 && mark._pageMs < activationMs();
    const duration = (from: Mark, to: Mark): number =>
      Math.round(beforeOpening(from) ? to._pageMs - activationMs() : to._wallMs - from._wallMs);
    // No prototype, so that a stage may be called "constructor".
    const stages = { __proto__: null } as unknown as Durations;
    const event: BeaconEvent = {
      ...labels,
      id: randomId(),
      name: text(labels.name),
      total: duration(start, end),
      stages,
      navigation: labels.kind == "restore" ? "restore" : "soft",
    };
    if (labels.kind == "load") {
      event.network = networkPhases(start._pageMs);
      event.navigation = navigationType();
      event.cache = cacheOf(navigation());
    }

    for (const stage of finished._stages) {
      const stageMs = duration(stage._from, stage._to);
      // The collector works out "unaccounted" itself.
      if (stageMs >= 0 && (stage._isAdded || stage._to._pageMs <= end._pageMs) && stage._name != "unaccounted") {
        stages[stage._name] = (stages[stage._name] || 0) + stageMs;
        reason ||= jumped(start, stage._to) && "clock";
      }
    }
    reason ||=
      (jumped(start, end) && "clock") ||
      // An end before the start is a page that was hidden before this began, and then closed.
      ((end._pageMs < start._pageMs || beforeOpening(end)) && "hidden") ||
      (interruption && (interruption._dialog ? "dialog" : "hidden"));
    if (explainer && !reason) explainer(event, finished, () => submit(event, end._pageMs));
    else submit(event, end._pageMs, reason == "unmeasured" && labels.kind != "transition" ? labels.kind : reason);
  });
