// The first load as a wait. It differs from the others in that the page may be drawn before this script runs.
import type { LoadWatcher } from "../first-load";
import { pathName } from "../names";
import { firstPaintMs, loadedName, navigation, supports } from "../navigation";
import { options } from "../view";
import { whenActive } from "../visibility";
import { AT_ONCE_MS, precedes } from "./activity";
import { contentReader } from "./content";
import { nowMs, paintedAfter } from "./frames";
import { type LargestText, drawnBeforeScriptMs } from "./late-script";
import { downloads } from "./network";
import { Kind } from "./progress";
import { begin, finish, wait } from "./wait";

/** Firefox dates a paint from the start of its frame, which can be before the change that it shows. */
const FRAME_MS = 20;
/** The browser reports the first paint once it is on the screen, which on a slow device is well after its frame. */
const REPORTED_WITHIN_MS = 1000;

export const watchLoad: LoadWatcher = (load, startMs) => {
  const measurement = load._measurement;
  whenActive(() => {
    const arrivedMs = nowMs();
    const read = contentReader(startMs);
    const paints: (LargestText & { url: string })[] = [];
    if (supports("largest-contentful-paint")) {
      new PerformanceObserver((list) => paints.push(...(list.getEntries() as never[]))).observe({
        type: "largest-contentful-paint",
        buffered: true,
      });
    }
    if (pathName() != loadedName()) {
      // The page that the user left before this script ran cannot be read any more.
      if (performance.getEntriesByType("first-input")[0]) return measurement.drop!();
      measurement.rename(options.name);
    }

    begin({
      _kind: Kind.Load,
      _trigger: { _startMs: startMs, _handledMs: startMs },
      _measurement: { ...measurement, rename: () => measurement.rename(options.name) },
      _isAutomatic: load._isAutomatic,

      _read() {
        const content = read(startMs);
        const { domInteractive, domContentLoadedEventStart } = navigation();
        const found = content._pieces.filter((piece) => piece._drawnMs == startMs && !piece._isBeside && !piece._isOverlay);
        const earlier = paints.filter((paint) => !paint.url && paint.startTime < arrivedMs + AT_ONCE_MS);
        const drawnMs = drawnBeforeScriptMs(found, earlier, downloads, arrivedMs);
        this._isArriving = !domContentLoadedEventStart;
        this._servedMs = Math.min(firstPaintMs() || Infinity, domInteractive || Infinity) + FRAME_MS;
        const isLater = drawnMs > firstPaintMs() + FRAME_MS;
        return {
          ...content,
          _pieces: content._pieces.map((piece) => (isLater && found.includes(piece) ? { ...piece, _drawnMs: drawnMs } : piece)),
        };
      },

      _paintedAfter(changedMs) {
        const paintMs = firstPaintMs();
        const frameMs = changedMs < arrivedMs ? changedMs : paintedAfter(changedMs);
        const reportedMs = Math.max(frameMs, arrivedMs) + REPORTED_WITHIN_MS;
        if (!paintMs) return nowMs() > reportedMs ? frameMs : 0;
        // There is no first paint for content that fades in, and then there is one for whatever changes next.
        const isOfContent = paintMs < reportedMs || downloads.some((file) => file._kind != "request" && precedes(file, paintMs));
        return changedMs < paintMs + FRAME_MS && isOfContent ? paintMs : frameMs;
      },
    });
  });
  return () => wait?._kind == Kind.Load && finish(undefined, true);
};
