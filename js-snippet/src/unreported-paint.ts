// The core's watcher of a load. The larger script has one that reads the content.
import { now } from "./clock";
import type { LoadWatcher } from "./first-load";
import { guard } from "./guard";
import { firstPaintMs } from "./navigation";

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
 * Browsers report no first paint for content that fades in or lies in an iframe, and then report
 * whatever changes next, even minutes later. Such a load has no known time, and is dropped.
 */
export const watchUnreportedPaint: LoadWatcher = ({ _finish: finish, _isAutomatic: isAutomatic }) => {
  let shown: boolean | undefined;
  const settle = guard(() => shown && isAutomatic() && !firstPaintMs() && finish("ok", now(), "no_paint"));
  // From within a frame: before the first one, asking for a layout would draw the page without its styles.
  const lookLater = (): unknown => isAutomatic() && setTimeout(requestAnimationFrame, LOOK_EVERY_MS, look);
  const look = guard(() => {
    shown = isAutomatic() && showsContent();
    if (shown) setTimeout(settle, REPORTED_WITHIN_MS);
    else lookLater();
  });
  lookLater();
  return settle;
};
