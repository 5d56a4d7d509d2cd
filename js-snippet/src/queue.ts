// The inline stand-in for an async script tag: keeps each call with its time until the script arrives.
import type { EarlyCall, QueuedTime } from "./calls";
import { nextFrame } from "./frame";

type StandIn = Record<string, unknown>;

const MEASUREMENT_METHODS = "stage add rename trace end fail abort";
/** The script may be blocked and never arrive. */
const MAX_CALLS = 1000;

const calls: EarlyCall[] = [];
const now = (): QueuedTime => [Date.now(), performance.now()];

const standIn = (methods: string, target: StandIn = {}): StandIn => {
  for (const method of methods.split(" ")) {
    target[method] = (...args: unknown[]) => {
      const result = method == "start" && standIn(MEASUREMENT_METHODS);
      if (calls.length < MAX_CALLS) {
        calls.push([
          target,
          method,
          args,
          now(),
          method == "end" && nextFrame().then(now),
          result,
          location.pathname + location.hash,
        ]);
      }
      return result || Promise.resolve();
    };
  }
  return target;
};

(window as { rumline?: object }).rumline ||= standIn("start report vital tag flush", {
  q: calls,
  load: standIn(MEASUREMENT_METHODS),
});
