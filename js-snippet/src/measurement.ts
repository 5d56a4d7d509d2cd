import type { Outcome } from "./api";
import { callTime, replaying } from "./calls";
import { type Mark, near, now } from "./clock";
import { type LoadEnd, type Stage, record } from "./event";
import { nextFrame } from "./frame";
import { guard } from "./guard";
import { pathName, text } from "./names";
import { activationMs } from "./navigation";
import type { DropReason, Kind } from "./outbox";
import { options } from "./view";
import { prerendering, whenActive } from "./visibility";
import type { WaitEnd, WaitMeasurement, WaitStart } from "./wait-api";

export type Finish = (outcome: Outcome, end: Mark, reason?: DropReason | false, ending?: WaitEnd) => void;

export interface Opened {
  _measurement: WaitMeasurement;
  _finish: Finish;
  /** Whether it is still open, and the app has neither marked a stage nor ended it. */
  _isAutomatic(this: void): boolean;
}

const DEFAULT_TIMEOUT_MS = 30000;
/** The collector takes ten minutes at most, and a timer fires a little late. */
const MAX_TIMEOUT_MS = 590000;

/** The measurements that leaving the page would cut short, each with its last chance to end first. */
export const open = new Map<Finish, WaitStart["settle"]>();

/** Opens a measurement, or an inert one if there is no start. A load has `loadEnd` unless the app takes it over. */
export const measure = (
  start?: Mark | false,
  kind?: Kind,
  name?: string,
  given?: WaitStart,
  loadEnd?: LoadEnd,
): Opened => {
  const stages: Stage[] = [];
  let previous = start as Mark;
  let ended = !start;
  let isManual = false;
  let timer: number | undefined;
  let trace: string | undefined;

  const discard = (): boolean => {
    ended = true;
    clearTimeout(timer);
    return open.delete(finish);
  };
  const finish: Finish = (outcome, end, reason, ending) => {
    if (discard()) {
      const route = given?.settle && kind != "load";
      record(
        { name: name!, kind: kind!, outcome, trace, route, end: loadEnd && (isManual ? "manual" : loadEnd) },
        { _start: start as Mark, _end: end, _stages: stages, _ending: ending },
        reason,
      );
    }
  };
  const whileRunning = <Args extends unknown[]>(action: (mark: Mark, ...args: Args) => unknown) =>
    guard((...args: Args): void => {
      if (!ended) action(callTime(), ...args);
    });

  if (start) {
    // Bound now: by the end, the address may be the next route's.
    name ||= pathName();
    const timeoutMs = given?.timeout || options.timeout;
    open.set(finish, given?.settle);
    whenActive(() => {
      timer = setTimeout(
        guard(() => {
          given?.settle?.();
          // The app was done and no frame came, as in an iframe that nobody sees.
          finish("timeout", now(), ended && window != top && "no_paint");
        }),
        Math.min(timeoutMs! > 0 ? timeoutMs! : DEFAULT_TIMEOUT_MS, MAX_TIMEOUT_MS) +
          Math.max(start._pageMs, activationMs()) -
          performance.now(),
      );
    });
  }

  const endAfterFrame = (mark: Mark): void => {
    const earlyFrame = !prerendering() && replaying?._frame;
    ended = true;
    // Nobody waited for a transition that was over before the page was opened.
    if (prerendering() && kind != "load") finish("ok", mark);
    whenActive(() =>
      (earlyFrame || nextFrame().then(now))
        .then((painted) => {
          stages.push({ _name: "paint", _from: mark, _to: painted });
          finish("ok", painted);
        })
        .catch(() => {}),
    );
  };

  return {
    _measurement: {
      stage: whileRunning((mark, stage: string) => {
        stages.push({ _name: text(stage), _from: previous, _to: mark });
        previous = mark;
        isManual = true;
      }),
      add: whileRunning((mark, stage: string, durationMs: number) =>
        stages.push({ _name: text(stage), _from: near(mark, mark._pageMs - durationMs), _to: mark, _isAdded: true }),
      ),
      rename: whileRunning((_, newName?: string) => (name = newName || pathName())),
      trace: whileRunning((_, id?: string) => (trace = id && text(id))),
      end: whileRunning((mark, ending?: WaitEnd) => {
        const endMs = ending?.endTime as number;
        isManual ||= ending?._waitedFor == undefined;
        // Not any value: `.then(t.end)` may pass a record of the app's that has an `endTime` of its own.
        if (endMs >= (start as Mark)._pageMs && endMs <= mark._pageMs) finish("ok", near(mark, endMs), false, ending);
        else endAfterFrame(mark);
      }),
      fail: whileRunning((mark, reason?: unknown, ending?: WaitEnd) =>
        finish(reason === "timeout" ? reason : "error", near(mark, ending?.endTime || mark._pageMs), false, ending),
      ),
      abort: whileRunning((mark) => finish("aborted", mark)),
      drop: whileRunning((mark) => finish("aborted", mark, "unmeasured")),
      discard,
    },
    _finish: finish,
    _isAutomatic: () => !ended && !isManual,
  };
};
