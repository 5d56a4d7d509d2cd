// The route change that is under way, from the input that may lead to it until its event.
import type { Rumline } from "../api";
import { guard } from "../guard";
import type { RouteMeasurement, RouteStart } from "../route-api";
import { nowMs, paintedAfter, watchFrames } from "./frames";
import { changed, startObserving, stopObserving } from "./mutations";
import { addStages } from "./stages";
import { type Progress, assess } from "./outcome";
import { type Trigger, UNSEEN_WAIT_MS, workedUntilMs } from "./start";
import { type Content, contentReader } from "./content";

/** The viewport is read after each frame that changed it, but on average no more often than this. */
const READ_INTERVAL_MS = 250;
const READS_IN_ADVANCE = 4;
const CHECK_INTERVAL_MS = 1250;
/** How long the page is watched after a click on a link, for a router that draws before it changes the address. */
const AFTER_LINK_MS = 10000;

/** Set while the page is watched. */
export let trigger: Trigger | undefined;
/** Set once the address has changed. */
export let measurement: RouteMeasurement | undefined;
let routedMs: number;
let thrownMs: number;
let read: () => Content;
let nextReadMs: number;
let timer: number | undefined;

const progress = (): Progress => assess(read(), trigger!.startMs, routedMs, thrownMs);

const stop = (): void => {
  trigger = measurement = undefined;
  clearInterval(timer);
  stopObserving();
  watchFrames();
};

/** Ends the route change as it stands. */
const finish = (): void => {
  if (measurement) {
    const { endMs, failedMs, isLoading, needed } = progress();
    if (isLoading) measurement.abort();
    else if (endMs) {
      const ending = {
        endTime: paintedAfter(endMs),
        waitedFor: addStages(measurement.add, trigger!.startMs, endMs, needed),
      };
      if (failedMs) measurement.fail("", ending);
      else measurement.end(ending);
    } else measurement.drop?.();
  }
  stop();
};

const onPainted = guard(() => {
  if (measurement && nowMs() > nextReadMs) {
    nextReadMs += READ_INTERVAL_MS;
    read();
  }
});

const check = guard(() => {
  const isOver = measurement
    ? progress().isFinal
    : nowMs() > workedUntilMs(trigger!, Infinity) + (trigger!.linkRoute ? AFTER_LINK_MS : UNSEEN_WAIT_MS);
  if (isOver) finish();
});

/** The snippet is about to time the route change out, or the user to leave. */
const settle = (): void => {
  const { isLoading, isSubstantial } = progress();
  if (!isLoading) finish();
  // With no content yet, the snippet's own timeout or abort is what the user saw.
  else if (isSubstantial) measurement!.drop?.();
  stop();
};

/** Ends the last route change, and watches the page. Nothing is measured unless the address changes. */
export const begin = (cause: Trigger): void => {
  finish();
  trigger = cause;
  thrownMs = 0;
  watchFrames(onPainted);
  startObserving();
  read = contentReader(cause.startMs);
  read();
  timer = setInterval(check, CHECK_INTERVAL_MS);
};

/** The address has changed: for the first time, or again in a redirect. */
export const routed = (rumline?: Pick<Rumline, "start">): void => {
  const own = trigger;
  // A style can show another view by the address alone.
  routedMs = changed();
  nextReadMs = routedMs - READS_IN_ADVANCE * READ_INTERVAL_MS;
  if (measurement) measurement.rename();
  else {
    // A measurement that was left open when the page was hidden can ask during a later route change.
    measurement = rumline?.start("", {
      startTime: own!.startMs,
      settle: () => own == trigger && settle(),
    } as RouteStart);
  }
};

export const threw = (): unknown => (thrownMs = changed());

/** The user acts. Unless they are still waiting, what is drawn from here on is no longer this route change's. */
export const interrupt = (onControl?: boolean): void => {
  if (measurement) {
    const { isLoading, endMs } = progress();
    if (!isLoading && (endMs || onControl)) finish();
  }
};
