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

type Finish = (outcome: Outcome, end: Mark, reason?: DropReason) => void;

const DEFAULT_TIMEOUT_MS = 30000;
/** The collector takes ten minutes at most, and a timer fires a little late. */
const MAX_TIMEOUT_MS = 590000;

/** The measurements that leaving the page would cut short. */
export const open = new Map<Finish, (() => void) | undefined>();

/**
 * Opens a measurement, or an inert one if there is no start. The second result ends it at a time that
 * the browser recorded, unless the app has begun to mark its stages.
 */
export const measure = (
  start?: Mark | false,
  kind?: Kind,
  name?: string,
  given?: RouteStart,
): [measurement: RouteMeasurement, endUnlessStaged: (end: Mark) => unknown] => {
  const spans: Span[] = [];
  const settle = given?.settle && guard(given.settle);
  let previous = start as Mark;
  let ended = !start;
  let timer: number | undefined;

  const finish: Finish = (outcome, end, reason) => {
    ended = true;
    if (open.delete(finish)) {
      clearTimeout(timer);
      record(name!, kind!, outcome, start as Mark, end, spans, reason, settle && true);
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
    open.set(finish, settle);
    whenActive(() => {
      timer = setTimeout(
        guard(() => {
          settle?.();
          finish("timeout", now());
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
      end: whileRunning((mark, ending?: RouteEnd) => {
        const endMs = ending?.endTime as number;
        // Not any value: `.then(t.end)` may pass a record of the app's that has an `endTime` of its own.
        if (endMs >= (start as Mark)[1] && endMs <= mark[1]) return finish("ok", near(mark, endMs));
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
      fail: whileRunning((mark, reason?: unknown, ending?: RouteEnd) =>
        finish(reason === "timeout" ? reason : "error", near(mark, ending?.endTime || mark[1])),
      ),
      drop: whileRunning((mark) => finish("aborted", mark, "unmeasured")),
      abort: whileRunning((mark) => finish("aborted", mark)),
    },
    (end) => ended || previous != start || finish("ok", end),
  ];
};
