// What the watcher of waits needs of the core beyond the public API. The two can be separate scripts,
// so all of it travels through `rumline.start` and the measurement that it returns.
import type { EndOptions, Measurement, StartOptions } from "./api";
import type { Activity } from "./waits/activity";

export interface WaitStart extends StartOptions {
  /** Called just before a timeout, hiding or leaving would cut the measurement short: the last chance to end it. */
  settle?: () => void;
  isInteraction?: boolean;
}

/** Only attribution reads this, and it is always in the same script as the watcher. */
export interface WaitEnd extends EndOptions {
  /** The downloads that took the time. Attribution names no others. False for content that came with the document. */
  _waitedFor?: Activity[] | false;
}

export interface WaitMeasurement extends Measurement {
  end(this: void, options?: WaitEnd): void;
  fail(this: void, reason?: unknown, options?: WaitEnd): void;
  /** Ends with no event, and is counted as `unmeasured`. The inline queue's stand-ins lack it. */
  drop?(this: void): void;
  /** Ends with no event and no count: it was no wait, or the app has timed it. */
  discard?(this: void): void;
}
