import type { Outcome } from "./api";
import { callTime, replaying } from "./calls";
import { type Mark, near, now } from "./clock";
import { type Span, record } from "./event";
import { nextFrame } from "./frame";
import { guard } from "./guard";
import { pathName, text } from "./names";
import { activationMs } from "./navigation";
import type { DropReason, Kind } from "./outbox";
import type { RouteEnd, RouteMeasurement, RouteStart } from "./route-api";
import { options } from "./view";
import { prerendering, whenActive } from "./visibility";

export type Finish = (outcome: Outcome, end: Mark, reason?: DropReason | false, passed?: RouteEnd) => void;

const DEFAULT_TIMEOUT_MS = 30000;
/** The collector takes ten minutes at most, and a timer fires a little late. */
const MAX_TIMEOUT_MS = 590000;

/** The measurements that leaving the page would cut short, each with its last chance to end first. */
export const open = new Map<Finish, RouteStart["settle"]>();

/**
 * Opens a measurement, or an inert one if there is no start. The second result ends it from outside,
 * unless the app has begun to mark its stages.
 */
export const measure = (
  start?: Mark | false,
  kind?: Kind,
  name?: string,
  given?: RouteStart,
): [measurement: RouteMeasurement, finishUnlessStaged: Finish] => {
  const spans: Span[] = [];
  let previous = start as Mark;
  let ended = !start;
  let timer: number | undefined;
  let trace: string | undefined;

  const finish: Finish = (outcome, end, reason, passed) => {
    ended = true;
    if (open.delete(finish)) {
      clearTimeout(timer);
      const route = given?.settle && kind != "load";
      record({ name: name!, kind: kind!, outcome, trace, route }, [start as Mark, end, spans, passed?.waitedFor], reason);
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
          Math.max(start[1], activationMs()) -
          performance.now(),
      );
    });
  }

  return [
    {
      stage: whileRunning((mark, stage: string) => spans.push([text(stage), previous, (previous = mark)])),
      add: whileRunning((mark, stage: string, durationMs: number) =>
        spans.push([text(stage), near(mark, mark[1] - durationMs), mark, true]),
      ),
      rename: whileRunning((_, newName?: string) => (name = newName || pathName())),
      trace: whileRunning((_, id?: string) => (trace = id && text(id))),
      end: whileRunning((mark, passed?: RouteEnd) => {
        const endMs = passed?.endTime as number;
        // Not any value: `.then(t.end)` may pass a record of the app's that has an `endTime` of its own.
        if (endMs >= (start as Mark)[1] && endMs <= mark[1]) return finish("ok", near(mark, endMs), false, passed);
        const earlyFrame = !prerendering() && replaying?.[4];
        ended = true;
        // Nobody waited for a transition that was over before the page was opened.
        if (prerendering() && kind != "load") finish("ok", mark);
        whenActive(() =>
          (earlyFrame || nextFrame().then(now))
            .then((painted) => {
              spans.push(["paint", mark, painted]);
              finish("ok", painted);
            })
            .catch(() => {}),
        );
      }),
      fail: whileRunning((mark, reason?: unknown, passed?: RouteEnd) =>
        finish(reason === "timeout" ? reason : "error", near(mark, passed?.endTime || mark[1]), false, passed),
      ),
      abort: whileRunning((mark) => finish("aborted", mark)),
      drop: whileRunning((mark) => finish("aborted", mark, "unmeasured")),
    },
    (...result) => ended || previous != start || finish(...result),
  ];
};
