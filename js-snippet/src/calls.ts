import { type Mark, now } from "./clock";
import { guard } from "./guard";

type Methods = Record<string, (...args: unknown[]) => unknown>;

/** One of the queue's objects. The script links it to the object that it stood in for. */
export interface StandIn {
  real?: unknown;
}

export type QueuedTime = [wallMs: number, pageMs: number];

/**
 * A call that the inline queue took before the script arrived. Pages keep their copy of the queue, so
 * this layout is a wire format. `target` and `result` are the queue's stand-ins for the object that
 * was called and for the one it returned; `frame` is the frame that followed an `end()`; `path` is the
 * page's path at the time.
 */
export type EarlyCall = [
  target: StandIn,
  method: string,
  args: unknown[],
  time: QueuedTime,
  frame: Promise<QueuedTime> | false,
  result: StandIn | false,
  path: string,
];

/** How things stood at the early call that is being replayed, if any. */
export let replaying: { _mark: Mark; _frame: Promise<Mark> | false; _path: string } | undefined;

/** When the page made the call that is running now. */
export const callTime = (): Mark => replaying?._mark || now();

const toMark = ([wallMs, pageMs]: QueuedTime): Mark => ({ _wallMs: wallMs, _pageMs: pageMs });

const replay = ([target, method, args, time, frame, result, path]: EarlyCall): void => {
  guard(() => {
    replaying = { _mark: toMark(time), _frame: frame && frame.then(toMark), _path: path };
    const returned = (target.real as Methods)[method]!(...args);
    if (result) result.real = returned;
  })();
  replaying = undefined;
};

/** Replays the queue. Its stand-ins go on pushing to it, so later calls are passed straight through. */
export const drain = (queue: EarlyCall[]): void => {
  queue.splice(0).map(replay);
  (queue as { push: unknown }).push = replay;
};
