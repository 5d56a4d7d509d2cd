import { type Mark, now } from "./clock";
import { guard } from "./guard";

type Methods = Record<string, (...args: unknown[]) => unknown>;

/** One of the queue's objects. The script links it to the object that it stood in for. */
export interface StandIn {
  real?: unknown;
}

/**
 * A call that the inline queue took before the script arrived. Pages keep their copy of the queue, so
 * this layout must stay readable. `target` and `result` are the queue's stand-ins for the object that
 * was called and for the one it returned; `frame` is the frame that followed an `end()`; `path` is the
 * page's path at the time.
 */
export type EarlyCall = [
  target: StandIn,
  method: string,
  args: unknown[],
  mark: Mark,
  frame: Promise<Mark> | false,
  result: StandIn | false,
  path: string,
];

/** The early call that is being replayed, if any. */
export let replaying: EarlyCall | undefined;

/** When the page made the call that is running now. */
export const callTime = (): Mark => replaying?.[3] || now();

/** Replays the queue. Its stand-ins go on pushing to it, so later calls are passed straight through. */
export const drain = (queue: EarlyCall[]): void => {
  const replay = (call: EarlyCall): void => {
    replaying = call;
    guard(() => {
      const result = (call[0].real as Methods)[call[1]]!(...call[2]);
      if (call[5]) call[5].real = result;
    })();
    replaying = undefined;
  };
  queue.splice(0).map(replay);
  (queue as { push: unknown }).push = replay;
};
