export type Outcome = "ok" | "error" | "timeout" | "aborted";

/** A tag that is `null`, `undefined` or empty is not sent. */
export type TagValue = string | number | boolean | null | undefined;

export interface Options {
  /** The app's name in Rumline. */
  app: string;
  /** The version of the app that is running. */
  release?: string;
  /** The collector's beacon address, such as `https://rum.example.com/beacon`. */
  endpoint?: string;
  /** The share of page views that are measured, from 0 to 1. Default: 1. */
  sample?: number;
  /**
   * Where the first load ends. `auto`, the default, is at the content with "rumline/auto", and otherwise as `paint`:
   * at the first contentful paint. `manual` is at `load.end()`, and `off` measures no loads.
   */
  load?: "auto" | "paint" | "manual" | "off";
  /** The first load's name. Default: the page's path, with ids replaced by `:id`. */
  name?: string;
  /** Milliseconds after which an open measurement ends as `timeout`. Default: 30,000. */
  timeout?: number;
  /** The site's own dimensions, such as `{ plan: "pro" }`. */
  tags?: Record<string, TagValue>;
}

export interface StartOptions {
  /** When the transition began, on the `performance.now()` clock: a click's `event.timeStamp`. Default: now. */
  startTime?: number;
  /** Milliseconds after which this transition ends as `timeout`. */
  timeout?: number;
}

export interface EndOptions {
  /** When the frame was drawn, on the `performance.now()` clock. No frame is awaited and no `paint` added. */
  endTime?: number;
}

/** A first load or a transition. The first of `end`, `fail` and `abort` decides; later calls do nothing. */
export interface Measurement {
  /** The named stage ends now; it began where the previous one ended. A repeated name accumulates. */
  stage(this: void, name: string): void;
  /** Adds a duration that was measured elsewhere to a stage. The next `stage` call is not affected. */
  add(this: void, name: string, durationMs: number): void;
  /** Replaces the name, for a route that is only known after the start. Default: the current path. */
  rename(this: void, name?: string): void;
  /** Links the measurement to a back-end trace: a W3C trace id, or a whole `traceparent`. */
  trace(this: void, id: string): void;
  /** The content is in the DOM. Ends after the next frame, and adds the wait as the stage `paint`. */
  end(this: void, options?: EndOptions): void;
  /** Ends now as `error`, or as `timeout` if the reason is `"timeout"`. The reason is not sent. */
  fail(this: void, reason?: unknown): void;
  /** Ends now as `aborted`: the user moved on. */
  abort(this: void): void;
}

/** `Date.now()` values. Each pair `NAME-start` and `NAME-end` becomes the stage `NAME`. */
export interface Marks {
  start: number;
  end: number;
  [mark: string]: number | undefined;
}

/** What is read of a metric from the web-vitals library. */
export interface Metric {
  id: string;
  name: string;
  value: number;
  navigationType?: string;
  navigationURL?: string;
  /** From the attribution build. Its element and its phases are sent. */
  attribution?: object;
}

export interface Rumline {
  /** The first load of this page. */
  load: Measurement;
  /** Begins a transition. The default name is the current path, with ids replaced by `:id`. */
  start(this: void, name?: string, options?: StartOptions): Measurement;
  /** Reports a finished transition from the app's own marks. */
  report(this: void, name: string, marks: Marks, outcome?: Outcome): void;
  /** Reports a metric of the web-vitals library: `onLCP(rumline.vital)`. */
  vital(this: void, metric: Metric): void;
  /** Sets a tag for everything that has not been sent yet. */
  tag(this: void, key: string, value: TagValue): void;
  /** Sends what has finished. Resolves when all requests under way have been answered or have failed. */
  flush(this: void): Promise<void>;
}

export interface RouteOptions {
  /** A regular expression for addresses that nobody waits for, such as long polls and analytics. */
  ignore?: string;
}

export interface AutoOptions extends Options, RouteOptions {
  /** `off` times no route changes, for an app that starts its transitions itself. */
  routes?: "auto" | "off";
  /** `off` measures no Core Web Vitals, and sends those that are passed to `vital` in their place. */
  vitals?: "auto" | "off";
  /** `off` times no interactions. */
  interactions?: "auto" | "off";
}

export interface Routes {
  /** Names the route change that is under way, once the address has changed. Without one it does nothing. */
  rename(this: void, name?: string): void;
}
