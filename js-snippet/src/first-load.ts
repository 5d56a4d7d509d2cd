import { now, sinceNavigation } from "./clock";
import { observeEntries } from "./entries";
import type { LoadEnd } from "./event";
import { guard } from "./guard";
import { type Opened, measure } from "./measurement";
import { firstPaintMs, loadStart, navigation } from "./navigation";
import { loadName, options } from "./view";

/** Watches what the page shows while it loads. Gives what to call just before the load would be cut short. */
export type LoadWatcher = (load: Opened, startMs: number) => () => unknown;

/** Opens the first load. `defaultEnd` is where `watcher` can end it. Nothing ends it before `_watch` has been called. */
export const measureFirstLoad = (watcher: LoadWatcher, defaultEnd: LoadEnd): Opened & { _watch(this: void): void } => {
  const start = options.load != "off" && loadStart();
  const loadEnd = options.load == "manual" || options.load == "paint" ? options.load : defaultEnd;
  let settleWatcher: (() => unknown) | undefined;

  const endIfPainted = guard(() => {
    if (loadEnd == "paint" && firstPaintMs() && load._isAutomatic())
      load._finish("ok", sinceNavigation(firstPaintMs()));
  });
  const settle = guard(() => {
    endIfPainted();
    settleWatcher?.();
    // An iframe may be hidden, which nothing inside it can tell.
    if (settleWatcher && load._isAutomatic() && window != top && !firstPaintMs()) load._finish("ok", now(), "no_paint");
  });
  const load = measure(start, "load", loadName(), { settle }, loadEnd);

  // The page of an outage paints fast, and makes none of the app's calls.
  if (navigation().responseStatus! >= 500) load._measurement.fail();
  return {
    ...load,
    _watch: guard(() => {
      endIfPainted();
      if (start && loadEnd != "manual" && load._isAutomatic()) {
        settleWatcher = watcher(load, start._pageMs);
        observeEntries("paint", endIfPainted);
      }
    }),
  };
};
