import { type Mark, now } from "./clock";
import { guard } from "./guard";

type Methods = Record<string, (...args: unknown[]) => unknown>;

/**
 * A call that the inline queue took before the script arrived. Pages keep their copy of the queue, so
 * this layout must stay readable. `target` and `result` are the queue's stand-ins for the object that
 * was called and for the one it returned; `frame` is the frame that followed an `end()`.
 */
export type EarlyCall = [
  target: object,
  method: string,
  args: unknown[],
  mark: Mark,
  frame?: Promise<Mark> | false,
  result?: object | false,
];

/** The early call that is being replayed, if any. */
export let replaying: EarlyCall | undefined;

/** When the page made the call that is running now. */
export const callTime = (): Mark => (replaying ? replaying[3] : now());

/** Replays the queue. Its stand-ins go on pushing to it, so later calls are passed straight through. */
export const drain = (queue: EarlyCall[], objects: WeakMap<object, unknown>): void => {
  const replay = (call: EarlyCall): number => {
    replaying = call;
    guard(() => {
      const result = (objects.get(call[0]) as Methods)[call[1]]!(...call[2]);
      if (call[5]) objects.set(call[5], result);
    })();
    replaying = undefined;
    return 0;
  };
  queue.splice(0).forEach(replay);
  queue.push = replay;
};
