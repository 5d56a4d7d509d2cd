// The first load as a wait. It differs from the others in that the page may be drawn before this script runs.
import { now, sinceNavigation } from "../clock";
import type { LoadWatcher } from "../first-load";
import { pathName } from "../names";
import { firstPaintMs, loadedName, navigation } from "../navigation";
import { options } from "../view";
import { whenActive } from "../visibility";
import type { WaitEnd } from "../wait-api";
import { contentReader } from "./content";
import { nowMs, paintedAfter } from "./frames";
import { FRAME_MS, drawnBeforeScriptMs } from "./late-script";
import { requests } from "./network";
import { precedes } from "./requests";
import { type Wait, begin, settle, wait } from "./wait";

/** The browser reports the first paint once it is on the screen, which on a slow device is well after its frame. */
const REPORTED_WITHIN_MS = 1000;

export const watchLoad: LoadWatcher = ({ _measurement: measurement, _finish: finish, _isAutomatic: isAutomatic }, startMs) => {
  let load: Wait | undefined;

  whenActive(() => {
    const arrivedMs = nowMs();
    const read = contentReader(startMs);
    const end = (outcome: "ok" | "error") => (ending?: WaitEnd) =>
      isAutomatic() && finish(outcome, sinceNavigation(ending!.endTime!), ending!.endTime == startMs && outcome == "ok" && "no_paint", ending);
    let earlierMs: number | undefined;

    if (pathName() != loadedName()) {
      // The page that the user left before this script ran cannot be read any more.
      if (performance.getEntriesByType("first-input")[0]) return measurement.drop!();
      if (!options.name) measurement.rename();
    }
    load = begin({
      _kind: "load",
      _trigger: { _startMs: startMs, _handledMs: startMs },
      _beganUnseen: document.scripts.length > 1,
      // Once the app has marked a stage, the load is the app's to end.
      _measurement: {
        ...measurement,
        rename: (name) => options.name || measurement.rename(name),
        end: end("ok"),
        fail: (_, ending) => end("error")(ending),
        abort: () => isAutomatic() && measurement.abort(),
        drop: () => isAutomatic() && measurement.drop!(),
      },

      _read() {
        const content = read(startMs);
        const { domInteractive, domContentLoadedEventStart } = navigation();
        load!._isArriving = !domContentLoadedEventStart;
        load!._servedMs = Math.max(startMs, Math.min(firstPaintMs() || Infinity, domInteractive || Infinity) + FRAME_MS);
        // Not at once: the browser reports its last paint a little later.
        if (firstPaintMs() && (nowMs() > arrivedMs + REPORTED_WITHIN_MS / 2 || self.event)) {
          earlierMs ??= drawnBeforeScriptMs(content, requests, startMs, arrivedMs);
        }
        for (const piece of content._pieces) {
          if (piece._drawnMs < arrivedMs && !piece._isBeside) piece._drawnMs = Math.max(piece._drawnMs, earlierMs || 0);
        }
        return content;
      },

      _paintedAfter(changedMs) {
        const paintMs = firstPaintMs();
        const frameMs = changedMs < arrivedMs ? changedMs : paintedAfter(changedMs);
        // There is no first paint for content that fades in, and then there is one for whatever changes next.
        if (!paintMs) return nowMs() > Math.max(frameMs, arrivedMs) + REPORTED_WITHIN_MS ? frameMs : 0;
        const isOfThisContent =
          paintMs < Math.max(frameMs, arrivedMs) + REPORTED_WITHIN_MS ||
          requests.some((request) => request._kind != "data" && precedes(request, paintMs));
        return changedMs < paintMs + FRAME_MS && isOfThisContent ? paintMs : frameMs;
      },
    });
  });

  return () => {
    // An iframe may be hidden, which nothing inside it can tell.
    if (isAutomatic() && window != top && !firstPaintMs()) finish("ok", now(), "no_paint");
    if (load && load == wait) settle();
  };
};
