// The wait that is being watched, from its start until its event. There is one at a time.
import { guard } from "../guard";
import { shared } from "../shared";
import type { WaitMeasurement } from "../wait-api";
import { AT_ONCE_MS, type Activity, ROUNDING_MS } from "./activity";
import { type Content, contentReader } from "./content";
import { criticalPath, isDoubtful } from "./critical-path";
import { nowMs, paintedAfter } from "./frames";
import { changed, mutatedMs, startObserving, stopObserving } from "./mutations";
import { downloads } from "./network";
import { type Facts, Kind, type Progress, assess } from "./progress";
import { addStages } from "./stages";
import { UNSEEN_WAIT_MS, requestsOf, workedUntilMs } from "./trigger";

export interface Wait extends Facts {
  /** Absent if it is not reported. An input is watched all the same, since it may lead to a route change. */
  _measurement?: WaitMeasurement;
  _read(startMs: number): Content;
  /** When a change to the page was on the screen; 0 until that is known. */
  _paintedAfter(changedMs: number): number;
  /** Only in a load: false once the app has taken it over. */
  _isAutomatic?(): boolean;
  /** Gives an interaction its name, which may depend on the requests that it made. */
  _name?: false | ((made: Activity[]) => string);
}

/** The viewport is read after each frame that changed it, but on average no more often than this. */
const READ_INTERVAL_MS = 250;
const READS_IN_ADVANCE = 4;
const CHECK_INTERVAL_MS = 1000;
/** How long the page is watched after a click on a control that seems to do nothing. It may be importing code. */
export const AFTER_CLICK_MS = 10000;

export let wait: Wait | undefined;
let nextReadMs = 0;
let lastReadMs = 0;
let timer: number | undefined;

const read = (): Content => wait!._read(wait!._trigger._startMs);

/** After most inputs nothing follows. Then there is nothing to report, and the page is left alone. */
const isActive = (): unknown =>
  wait?._measurement &&
  (wait._kind != Kind.Interaction || wait._addressedMs || requestsOf(wait._trigger, downloads)[0]);

export const progress = (): Progress | undefined => {
  if (isActive()) {
    const found = assess(wait!, read(), downloads, nowMs());
    // What has not been painted yet, the user is still waiting for. But another document can come before any frame.
    const isUnpainted =
      found._endMs && found._endMs != wait!._reactedMs && !found._hasFailed && !wait!._paintedAfter(found._endMs);
    return isUnpainted ? { ...found, _isLoading: true, _isFinal: false } : found;
  }
};

/** Whether the app has started a transition of its own for the same input. */
const isTimedByApp = ({ _kind: kind, _trigger: trigger, _addressedMs: addressedMs }: Wait, endMs: number): boolean => {
  const appStartMs = shared().appStartMs!;
  const untilMs = kind == Kind.Route ? addressedMs! + AT_ONCE_MS : endMs || Infinity;
  return kind != Kind.Load && appStartMs >= trigger._startMs - ROUNDING_MS && appStartMs <= untilMs;
};

const report = (current: Wait, measurement: WaitMeasurement, found: Progress, isCutShort?: boolean): void => {
  const startMs = current._trigger._startMs;
  const { _endMs: endMs, _needed: needed } = found;
  const endTime = current._paintedAfter(endMs) || endMs;
  if (current._name) measurement.rename(current._name(found._made));
  if (found._isLoading) {
    if (!isCutShort) measurement.abort();
    // With no content yet, the core's own timeout or abort is what the user saw.
    else if (found._isSubstantial) measurement.drop?.();
  } else if (endMs && endTime > startMs) {
    const likely = needed.filter((request) => !isDoubtful(request, endMs));
    const path = criticalPath(startMs, endMs, likely, needed);
    const ending = { endTime, _waitedFor: !(endMs <= current._servedMs!) && path.map((step) => step._activity) };
    if (current._kind != Kind.Load) addStages(measurement.add, path, endMs - startMs, endTime - endMs);
    if (found._hasFailed) measurement.fail("", ending);
    else measurement.end(ending);
  } else measurement.drop?.();
};

/** Ends the wait as it stands. It is cut short when the core is about to time it out, or the user to leave. */
export const finish = (found = progress(), isCutShort?: boolean): void => {
  const measurement = wait?._measurement;
  if (measurement && wait!._isAutomatic?.() != false) {
    // Beside a link that leads to another document, a page may tell a tracker of the click.
    const isNoWait =
      wait!._kind == Kind.Interaction &&
      (found?._isLoading ? wait!._trigger._linkRoute && isCutShort && window.event : !found?._endMs);
    if (!found || isNoWait || isTimedByApp(wait!, found._endMs)) measurement.discard?.();
    else report(wait!, measurement, found, isCutShort);
  }
  wait = undefined;
  clearTimeout(timer);
  stopObserving();
};

const onPainted = (): void => {
  // An image has its own time, so it needs no reading to date it.
  if (nowMs() > nextReadMs && mutatedMs >= lastReadMs && isActive()) {
    nextReadMs = Math.max(nextReadMs, nowMs() - READS_IN_ADVANCE * READ_INTERVAL_MS) + READ_INTERVAL_MS;
    lastReadMs = nowMs();
    read();
  }
};

const check = guard(() => {
  const found = progress();
  const trigger = wait!._trigger;
  const isOver =
    wait!._kind != Kind.Interaction || found?._endMs || found?._isLoading
      ? found?._isFinal != false
      : nowMs() >
          workedUntilMs(trigger, downloads) +
            (trigger._control && !trigger._isTyping ? AFTER_CLICK_MS : UNSEEN_WAIT_MS) &&
        !found?._made.some((request) => request._answeredMs == Infinity);
  if (isOver) finish(found);
});

/** Ends the last wait, and watches the page for a new one. A load brings its own way to read the page. */
export const begin = (given: Facts & Partial<Wait>): void => {
  finish();
  wait = { _read: contentReader(0), _paintedAfter: paintedAfter, ...given };
  nextReadMs = lastReadMs = 0;
  startObserving(onPainted);
  // Before the first frame, asking for a layout would draw the page without its styles.
  if (given._kind == Kind.Load) changed();
  else read();
  timer = setInterval(check, CHECK_INTERVAL_MS);
};

/** The user acts. Unless they are still waiting, what is drawn from here on is no longer this wait's. */
export const interrupt = (isDeliberate?: unknown): void => {
  const found = progress();
  if (!found?._isLoading && (found?._endMs || isDeliberate)) finish(found);
};
