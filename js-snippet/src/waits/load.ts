// The first load as a wait. It differs from the others in that the page may be drawn before this script runs.
import { observeEntries } from "../entries";
import type { LoadWatcher } from "../first-load";
import { pathName } from "../names";
import { firstPaintMs, loadedName, navigation } from "../navigation";
import { options } from "../view";
import { whenActive } from "../visibility";
import { AT_ONCE_MS } from "./activity";
import { contentReader } from "./content";
import { failedRequest } from "./failure";
import { nowMs, paintedAfter } from "./frames";
import { type LargestText, drawnBeforeScriptMs } from "./late-script";
import { downloads } from "./network";
import { Kind } from "./progress";
import { begin, finish, wait } from "./wait";

/** Firefox dates a paint from the start of its frame, which can be before the change that it shows. */
const FRAME_MS = 20;

export const watchLoad: LoadWatcher = (load, startMs) => {
  const measurement = load._measurement;
  whenActive(() => {
    const arrivedMs = nowMs();
    const paints: LargestText[] = [];
    const read = contentReader(startMs);
    observeEntries("largest-contentful-paint", (paint: LargestText & { url: string }) => {
      if (!paint.url && paint.startTime < arrivedMs + AT_ONCE_MS) paints.push(paint);
    });
    if (pathName() != loadedName()) {
      // The page that the user left before this script ran cannot be read any more.
      if (performance.getEntriesByType("first-input")[0]) return measurement.drop!();
      measurement.rename(options.name);
    }

    begin({
      _kind: Kind.Load,
      _trigger: { _startMs: startMs, _handledMs: startMs },
      _measurement: measurement,
      _isAutomatic: load._isAutomatic,

      _read() {
        const content = read(startMs);
        const found = content._pieces.filter(
          (piece) => piece._drawnMs == startMs && !piece._isBeside && !piece._isOverlay,
        );
        const drawnMs = drawnBeforeScriptMs(found, paints, downloads, arrivedMs);
        // What the first paint showed came with the document, unless that paint followed a failure, which it may tell of.
        if (drawnMs > (failedRequest(downloads)?._answeredMs as number) || drawnMs > firstPaintMs() + FRAME_MS)
          for (const piece of found) piece._drawnMs = drawnMs;
        this._isArriving = !navigation().domContentLoadedEventStart;
        this._servedMs = (navigation().domInteractive || Infinity) + FRAME_MS;
        return content;
      },

      // There is no first paint for content that fades in, so the frames must do.
      _paintedAfter: (changedMs) =>
        firstPaintMs() && changedMs < firstPaintMs() + FRAME_MS
          ? firstPaintMs()
          : changedMs < arrivedMs
            ? changedMs
            : paintedAfter(changedMs),
    });
  });
  return () => wait?._kind == Kind.Load && finish(undefined, true);
};
