import { now, sinceNavigation } from "./clock";
import { guard } from "./guard";
import { type Opened, measure } from "./measurement";
import { firstPaintMs, loadStart, navigation } from "./navigation";
import { options } from "./view";

/** Sees to it that the load ends by itself. Gives what to call just before it would be cut short. */
export type LoadWatcher = (load: Opened, startMs: number) => () => void;

const LOOK_EVERY_MS = 250;
/** A paint is reported once it is on the screen, which on a slow device is well after its frame began. */
const REPORTED_WITHIN_MS = 1000;
const SAMPLE_POINTS = 50;

type Shown = Element & Partial<HTMLIFrameElement & HTMLImageElement>;

/** Whether text, an image or an iframe can be seen on the window's diagonal. Text in a font that is loading cannot. */
const showsContent = (): boolean | undefined => {
  for (let share = 0; share < 1; share += 1 / SAMPLE_POINTS) {
    const element: Shown | null = document.elementFromPoint(innerWidth * share, innerHeight * share);
    if (
      (element?.contentWindow || element?.naturalWidth || element?.firstChild?.nodeValue?.trim()) &&
      // Safari has this method from version 17.4.
      element.checkVisibility?.({ checkOpacity: true }) != false
    ) {
      return document.fonts.status != "loading";
    }
  }
};

/**
 * Ends the load at the first contentful paint. Browsers report none for content that fades in or lies in an
 * iframe, and then report whatever changes next, even minutes later. Such a load has no known time, and is dropped.
 */
const watchPaint: LoadWatcher = ({ _finish: finish, _isAutomatic: isAutomatic }) => {
  let shown: boolean | undefined;
  const endIfPainted = guard(() => {
    if (firstPaintMs() && isAutomatic()) finish("ok", sinceNavigation(firstPaintMs()));
  });
  const settle = guard(() => {
    endIfPainted();
    // An iframe may be hidden, which nothing inside it can tell.
    if (isAutomatic() && (shown || window != top)) finish("ok", now(), "no_paint");
  });
  // From within a frame: before the first one, asking for a layout would draw the page without its styles.
  const lookLater = (): unknown => isAutomatic() && setTimeout(requestAnimationFrame, LOOK_EVERY_MS, look);
  const look = guard(() => {
    shown = isAutomatic() && showsContent();
    if (shown) setTimeout(settle, REPORTED_WITHIN_MS);
    else lookLater();
  });
  lookLater();
  endIfPainted();
  guard(() => new PerformanceObserver(endIfPainted).observe({ type: "paint" }))();
  return settle;
};

/** Opens the first load. Once `_watch` has been called, it ends by itself: at its content if there is a watcher for that. */
export const measureFirstLoad = (name: string, watchContent?: LoadWatcher): Opened & { _watch(this: void): void } => {
  const start = options.load != "off" && loadStart();
  const loadEnd = options.load == "manual" ? "manual" : watchContent && options.load != "paint" ? "content" : "paint";
  let settle: (() => void) | undefined;
  const load = measure(start, "load", name, { settle: () => settle?.() }, loadEnd);

  // The page of an outage paints fast, and makes none of the app's calls.
  if (navigation().responseStatus! >= 500) load._measurement.fail();
  return {
    ...load,
    _watch: guard(() => {
      if (start && loadEnd != "manual" && load._isAutomatic()) {
        settle = (loadEnd == "content" ? watchContent! : watchPaint)(load, start._pageMs);
      }
    }),
  };
};
