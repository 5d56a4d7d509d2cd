// What the route-change add-on needs of the core beyond the public API. The two are separate scripts,
// so all of it travels through `rumline.start` and the measurement that it returns.
import type { EndOptions, Measurement, StartOptions } from "./api";

export interface RouteStart extends StartOptions {
  /** Called just before a timeout, hiding or leaving would cut the measurement short: the last chance to end it. */
  settle?: () => void;
}

export interface RouteEnd extends EndOptions {
  /** The requests, scripts and images that the content waited for. Attribution names no others. */
  waitedFor?: PerformanceResourceTiming[];
}

export interface RouteMeasurement extends Measurement {
  end(this: void, options?: RouteEnd): void;
  fail(this: void, reason?: unknown, options?: RouteEnd): void;
  /** Ends with no event, and is counted as `unmeasured`. The inline queue's stand-ins lack it. */
  drop?(this: void): void;
}
