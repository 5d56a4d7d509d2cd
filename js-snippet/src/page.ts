import type { Measurement, Metric, Options, Rumline } from "./api";
import { callTime } from "./calls";
import { near, now } from "./clock";
import { watchDialogs } from "./dialogs";
import type { LoadEnd } from "./event";
import { type LoadWatcher, measureFirstLoad } from "./first-load";
import { guard, listen } from "./guard";
import { measure, open } from "./measurement";
import { urlName } from "./navigation";
import { flush, forgetRequests, tag } from "./outbox";
import { report } from "./report";
import { shared } from "./shared";
import { beginPageView, loadName, pageName } from "./view";
import { hiddenSince, restoreAt, watchVisibility, whenActive } from "./visibility";
import { vital } from "./vital";
import type { WaitStart } from "./wait-api";

export const inert = (): Measurement => measure()._measurement;

const start = guard((name?: string, given?: WaitStart) => {
  const called = callTime();
  const mark = near(called, given?.startTime || called._pageMs);
  if (!given?.settle) shared().appStartMs = mark._pageMs;
  return measure(mark, given?.isInteraction ? "interaction" : "transition", name, given)._measurement;
});

/** Starts to measure this page. `replayEarlyCalls` runs before the first load can end by itself. */
export const watchPage = (
  options: Options,
  replayEarlyCalls: ((rumline: Rumline) => void) | undefined,
  watcher: LoadWatcher,
  defaultEnd: LoadEnd,
): Rumline => {
  const running = shared().rumline;
  // A second tag, or a tag beside the module, would count every load twice.
  if (running) return (replayEarlyCalls?.(running), running);
  beginPageView(options);
  for (const key in options.tags) tag(key, options.tags[key]);
  whenActive(() =>
    watchVisibility(() => {
      for (const [, settle] of open) settle?.();
      void flush();
    }),
  );
  guard(watchDialogs)();

  let restoreName: string | undefined;
  // A vital can be final long after its page view began, when the address is another route's.
  const vitalPage = (metric: Metric): string => {
    if (metric.navigationType == "soft-navigation") return urlName(metric.navigationURL!);
    if (metric.navigationType != "back-forward-cache") return loadName();
    // navigationURL is the first visit's.
    return restoreName || pageName();
  };
  const load = measureFirstLoad(watcher, defaultEnd);
  const rumline: Rumline = {
    load: load._measurement,
    start: (name, given) => start(name, given) || inert(),
    report: guard(report),
    vital: guard((metric) => vital(metric, vitalPage(metric))),
    tag,
    flush: guard(flush) as typeof flush,
  };

  // No unload listener: it would keep the page out of the back/forward cache. Safari may skip
  // visibilitychange on closing, so this flushes too.
  listen("pagehide", () => {
    for (const [finish, settle] of open) {
      settle?.();
      // A closing tab is hidden first, and that is when the user stopped waiting.
      finish("aborted", hiddenSince || now());
    }
    void flush();
  });
  // After a restore, domLoading and the navigation type still describe the first visit.
  listen("pageshow", (event) => {
    if (event.persisted) {
      const mark = near(now(), event.timeStamp);
      restoreAt(mark);
      forgetRequests();
      beginPageView(options);
      restoreName = pageName();
      measure(options.load != "off" && mark, "restore", restoreName)._measurement.end();
    }
  });
  // Notices a jump of the clock before the app takes marks of its own, rather than among them.
  listen("click", now);
  listen("online", flush);

  shared().rumline = rumline;
  replayEarlyCalls?.(rumline);
  load._watch();
  return rumline;
};
