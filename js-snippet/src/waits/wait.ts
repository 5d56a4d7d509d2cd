// The wait that is being watched, from its start until its event. There is one at a time.
import { guard } from "../guard";
import { shared } from "../shared";
import type { WaitMeasurement } from "../wait-api";
import { type Content, contentReader } from "./content";
import { nowMs, paintedAfter, watchFrames } from "./frames";
import { changed, floodedMs, startObserving, stopObserving } from "./mutations";
import { requests } from "./network";
import { type Facts, type Progress, assess } from "./progress";
import { ROUNDING_MS, precedes } from "./requests";
import { addStages, sharesOf, waitedFor } from "./stages";
import { UNSEEN_WAIT_MS, requestsOf, workedUntilMs } from "./trigger";

export interface Wait extends Facts {
  /** Absent if its kind is not reported. An input is watched all the same, since it may lead to a route change. */
  _measurement?: WaitMeasurement;
  _read(startMs: number): Content;
  /** When a change to the page was on the screen; 0 until that is known. */
  _paintedAfter(changedMs: number): number;
  /** Gives an interaction its name, which may depend on the requests that it waited for. */
  _name?(progress: Progress): string;
}

/** The viewport is read after each frame that changed it, but on average no more often than this. */
const READ_INTERVAL_MS = 250;
const READS_IN_ADVANCE = 4;
const CHECK_INTERVAL_MS = 750;
/** How long the page is watched after an input that seems to do nothing. It may be importing code. */
export const AFTER_INPUT_MS = 10000;
/** An app's own transition for the same input may begin this long after the address has changed. */
const AT_ONCE_MS = 50;

export let wait: Wait | undefined;
let nextReadMs = 0;
let timer: number | undefined;

const read = (): Content => wait!._read(wait!._trigger._startMs);

/** Whether what is drawn now may be content. After most inputs nothing follows, and the page is left alone. */
const isActive = (): unknown =>
  wait?._measurement && (wait._kind != "interaction" || wait._addressedMs || requestsOf(wait._trigger, requests)[0]);

/** Nothing if there is no wait to report. */
export const progress = (): Progress | undefined => {
  if (!isActive()) return;
  const found = assess(wait!, read(), requests, nowMs());
  // What has not been painted yet, the user is still waiting for.
  if (found._endMs && !found._hasFailed && !wait!._paintedAfter(found._endMs)) found._isFinal = !(found._isLoading = true);
  return found;
};

export const stop = (): void => {
  wait = undefined;
  clearInterval(timer);
  stopObserving();
  watchFrames();
};

/** Whether the app has started a transition of its own for the same input. */
const isTimedByApp = ({ _kind: kind, _trigger: trigger, _addressedMs: addressedMs }: Wait, endMs: number): boolean => {
  const untilMs = kind == "route" ? Math.max(trigger._handledMs, addressedMs! + AT_ONCE_MS) : endMs || Infinity;
  return kind != "load" && shared().appStartsMs.some((ms) => ms >= trigger._startMs - ROUNDING_MS && ms <= untilMs);
};

/** Names the measurement. If there should be none, it discards it and gives nothing. */
const toReport = (found?: Progress): WaitMeasurement | undefined => {
  const measurement = wait?._measurement;
  if (!found) return void measurement?.discard?.();
  const isNoWait =
    wait!._kind == "interaction" && !((found._made[0] || wait!._addressedMs) && (found._endMs || found._isLoading));
  if (isNoWait || isTimedByApp(wait!, found._endMs)) return void measurement?.discard?.();
  if (wait!._name) measurement?.rename(wait!._name(found));
  return measurement;
};

/** Ends the wait as it stands. */
export const finish = (found = progress()): void => {
  const measurement = toReport(found);
  if (found && measurement) {
    const { _startMs: startMs } = wait!._trigger;
    const { _endMs: endMs, _needed: needed } = found;
    if (found._isLoading) measurement.abort();
    else if (endMs) {
      const endTime = wait!._paintedAfter(endMs) || endMs;
      const shares = sharesOf(needed, startMs, endMs);
      const ending = { endTime, needed, waitedFor: endMs <= wait!._servedMs! ? undefined : waitedFor(shares) };
      if (wait!._kind != "load") addStages(measurement.add, shares, endMs - startMs, endTime - endMs);
      if (found._hasFailed) measurement.fail("", ending);
      else measurement.end(ending);
    } else measurement.drop?.();
  }
  stop();
};

/** The core is about to time the wait out, or the user to leave. */
export const settle = (): void => {
  const found = progress();
  const { _control: control } = wait!._trigger;
  // Beside a link that leads to another document, a page may tell a tracker of the click.
  const isLeavingByLink = wait!._kind == "interaction" && control?.localName == "a" && self.event?.type == "pagehide";
  if (!found?._isLoading) finish(found);
  else if (isLeavingByLink && !read()._placeholder) toReport();
  else {
    const measurement = toReport(found);
    // With no content yet, the core's own timeout or abort is what the user saw.
    if (found._isSubstantial) measurement?.drop?.();
  }
  stop();
};

const mayRead = (): boolean => {
  if (nowMs() < nextReadMs) return false;
  nextReadMs = Math.max(nextReadMs, nowMs() - READS_IN_ADVANCE * READ_INTERVAL_MS) + READ_INTERVAL_MS;
  return true;
};

const onPainted = guard(() => {
  // In a flood of changes only a reading dates the content, so the frames that follow an answer get one each.
  const isDue = (): boolean =>
    floodedMs > nowMs() - READ_INTERVAL_MS && requests.some((request) => request._kind == "data" && precedes(request, nowMs()));
  if (isActive() && (mayRead() || isDue())) read();
});

const check = guard(() => {
  const { _kind: kind, _trigger: trigger } = wait!;
  const found = progress();
  if (kind != "interaction" || found?._endMs || found?._isLoading) {
    if (!found || found._isFinal) finish(found);
  } else if (!found?._made.some((request) => request._answeredMs == Infinity)) {
    const patienceMs = trigger._control && !trigger._isTyping ? AFTER_INPUT_MS : 2 * UNSEEN_WAIT_MS;
    if (nowMs() > workedUntilMs(trigger, requests) + patienceMs) finish(found);
  }
});

/** Ends the last wait, and watches the page for a new one. A load brings its own way to read the page. */
export const begin = (given: Facts & Partial<Wait>): Wait => {
  finish();
  wait = { _read: contentReader(0), _paintedAfter: paintedAfter, ...given };
  nextReadMs = 0;
  watchFrames(onPainted);
  startObserving();
  // Before the first frame, asking for a layout would draw the page without its styles.
  if (given._kind == "load") changed();
  else read();
  timer = setInterval(check, CHECK_INTERVAL_MS);
  return wait;
};

/** The user acts. Unless they are still waiting, what is drawn from here on is no longer this wait's. */
export const interrupt = (isDeliberate?: unknown): void => {
  const found = progress();
  if (!found?._isLoading && (found?._endMs || isDeliberate)) finish(found);
};
