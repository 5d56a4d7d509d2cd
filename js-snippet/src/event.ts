import type { Outcome } from "./api";
import { type Mark, jumped } from "./clock";
import { overlapsDialog } from "./dialogs";
import { text } from "./names";
import { type Durations, activationMs, networkPhases } from "./navigation";
import { type DropReason, type Kind, submit } from "./outbox";
import { overlapsHidden, whenActive } from "./visibility";

/** `added` marks a duration that was measured elsewhere, and so has no place in time. */
export type Span = [stage: string, from: Mark, to: Mark, added?: boolean];

/** Turns marks into an event. This is the only place where they are subtracted. */
export const record = (
  name: string,
  kind: Kind,
  outcome: Outcome,
  start: Mark,
  end: Mark,
  spans: Span[],
  reason?: DropReason | false,
  route?: boolean,
): unknown =>
  whenActive(() => {
    const openedMs = activationMs();
    const beforeOpening = (mark: Mark): boolean => openedMs > 0 && mark[1] < openedMs;
    const duration = (from: Mark, to: Mark): number =>
      Math.round(beforeOpening(from) ? to[1] - openedMs : to[0] - from[0]);
    // No prototype, so that a stage may be called "constructor".
    const stages = { __proto__: null } as unknown as Durations;

    for (const [stage, from, to, added] of spans) {
      const stageMs = duration(from, to);
      // The collector works out "unaccounted" itself.
      if (stageMs >= 0 && (added || to[1] <= end[1]) && stage != "unaccounted") {
        stages[stage] = (stages[stage] || 0) + stageMs;
        reason ||= jumped(start, to) && "clock";
      }
    }
    submit(
      {
        id: crypto.getRandomValues(new Uint32Array(3)).join(""),
        name: text(name),
        kind,
        total: duration(start, end),
        outcome,
        stages,
        network: kind == "load" ? networkPhases() : undefined,
        route,
      },
      end[1],
      reason ||
        (jumped(start, end) && "clock") ||
        // An end before the start is a page that was hidden before this began, and then closed.
        ((end[1] < start[1] || beforeOpening(end) || overlapsHidden(start[1], end[1])) && "hidden") ||
        (overlapsDialog(start[1], end[1]) && "dialog"),
    );
  });
