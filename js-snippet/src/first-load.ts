import type { Measurement } from "./api";
import { now, sinceNavigation } from "./clock";
import { guard } from "./guard";
import { measure } from "./measurement";
import { loadStart, navigation } from "./navigation";
import { options } from "./view";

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
      element.checkVisibility({ checkOpacity: true })
    ) {
      return document.fonts.status != "loading";
    }
  }
};

/**
 * Opens the first load. The second result lets it end by itself, at the first contentful paint.
 *
 * Browsers report no such paint for content that fades in or lies in an iframe, and then report
 * whatever changes next, even minutes later. Such a load has no known time, and is dropped.
 */
export const measureFirstLoad = (name: string): [load: Measurement, endByItself: () => void] => {
  const start = options.load != "off" && loadStart();
  let waiting = options.load != "manual" && start;
  let shown: boolean | undefined;

  const endIfPainted = guard(() => {
    const paint = performance.getEntriesByName("first-contentful-paint", "paint")[0];
    if (paint && waiting) {
      finish("ok", sinceNavigation(paint.startTime));
      waiting = false;
    }
  });
  const settle = guard(() => {
    endIfPainted();
    // An iframe may be hidden, which nothing inside it can tell.
    if (waiting && (shown || window != top)) finish("ok", now(), "no_paint");
    waiting = false;
  });
  // From within a frame: before the first one, asking for a layout would draw the page without its styles.
  const lookLater = (): unknown => waiting && setTimeout(requestAnimationFrame, LOOK_EVERY_MS, look);
  const look = guard(() => {
    shown = waiting && showsContent();
    if (shown) setTimeout(settle, REPORTED_WITHIN_MS);
    else lookLater();
  });
  const [load, finish] = measure(start, "load", name, { settle });

  // The page of an outage paints fast, and makes none of the app's calls.
  if (navigation().responseStatus! >= 500) load.fail();
  return [
    load,
    guard(() => {
      lookLater();
      endIfPainted();
      new PerformanceObserver(endIfPainted).observe({ type: "paint" });
    }),
  ];
};
