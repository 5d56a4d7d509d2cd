// Core Web Vitals for each page view: the load, each soft navigation and each restore.
import { cacheOf } from "../cache";
import { supports } from "../entries";
import { guard, listen } from "../guard";
import { text } from "../names";
import { activationMs, navigation, navigationType, urlName } from "../navigation";
import { flush, submit } from "../outbox";
import { loadName, pageName, randomId } from "../view";
import { wasHiddenBetween, whenActive } from "../visibility";
import {
  type EventTiming,
  type InteractionPaint,
  type LargestPaint,
  type LayoutShift,
  type Reading,
  type SoftNavigation,
  endOf,
} from "./entries";
import { readLargestPaint } from "./largest-paint";
import { type LayoutShifts, trackLayoutShifts } from "./layout-shifts";
import { type Responsiveness, trackResponsiveness } from "./responsiveness";

type Metric = "LCP" | "INP" | "CLS" | "FCP" | "TTFB";

/** Quicker events are not observed, which spares the page a callback for each of them. */
const SHORTEST_EVENT_MS = 40;
/** A paint is reported once it is on the screen, which can be a little after the input that makes LCP final. */
const PAINT_REPORTED_WITHIN_MS = 100;

interface PageView {
  _id: string;
  _name: string;
  /** Absent for the document's own load. */
  _navigation?: "soft" | "restore";
  _startMs: number;
  /** The interaction that began a soft navigation. Only what it paints counts towards LCP. */
  _interactionId?: number;
  _largestPaint?: Reading;
  _isLargestPaintFinal?: boolean;
  _shifts: LayoutShifts;
  _responsiveness: Responsiveness;
  _sent: Partial<Record<Metric, number>>;
}

const beginView = (name: string, startMs: number, kind?: PageView["_navigation"]): PageView => ({
  _id: randomId(),
  _name: text(name),
  _navigation: kind,
  _startMs: startMs,
  _shifts: trackLayoutShifts(),
  _responsiveness: trackResponsiveness(!kind),
  _sent: {},
});

/** A value that has changed goes out again under the same id, and the collector keeps the last. */
const send = (view: PageView, metric: Metric, reading: Reading): void => {
  if (reading && view._sent[metric] !== reading.value) {
    view._sent[metric] = reading.value;
    submit(
      {
        id: view._id + metric,
        metric,
        name: view._name,
        navigation: view._navigation || navigationType(),
        cache: view._navigation ? undefined : cacheOf(navigation()),
        ...reading,
      },
      performance.now(),
    );
  }
};

const sendAll = (view: PageView): void => {
  send(view, "LCP", view._largestPaint);
  send(view, "INP", view._responsiveness._read());
  // A page that nobody saw being drawn, or a browser that tells no shifts, has no CLS rather than one of 0.
  if ("FCP" in view._sent && supports("layout-shift")) send(view, "CLS", view._shifts._read());
};

const watchPageViews = (): void => {
  let view = beginView(loadName(), activationMs());
  /** What a prerendered page did before it was opened took none of the user's time. */
  const sinceStart = (pageMs: number): number => Math.max(0, pageMs - view._startMs);
  const firstByteMs = (): number => (view._navigation ? 0 : sinceStart(navigation().responseStart!));
  const wasSeen = (pageMs: number): boolean => !wasHiddenBetween(view._startMs, pageMs);

  const addPaint = (paint: LargestPaint, drawnMs: number): void => {
    if (!view._isLargestPaintFinal && wasSeen(drawnMs)) {
      view._largestPaint = readLargestPaint(paint, sinceStart(drawnMs), view._startMs, firstByteMs());
    }
  };
  const addInteractionPaint = (entry: InteractionPaint | null): void => {
    const paint = entry?.largestContentfulPaint;
    if (paint && entry.interactionId == view._interactionId) addPaint(paint, paint.renderTime);
  };
  const addEvent = (entry: EventTiming): void => view._responsiveness._add(entry);

  const readers: Record<string, (entry: never) => void> = {
    paint(entry: PerformanceEntry) {
      if (entry.name == "first-contentful-paint" && !view._navigation && wasSeen(entry.startTime)) {
        send(view, "FCP", { value: sinceStart(entry.startTime) });
      }
    },
    "largest-contentful-paint": (entry: LargestPaint) => view._navigation || addPaint(entry, entry.startTime),
    "layout-shift": (entry: LayoutShift) => view._shifts._add(entry),
    "first-input": addEvent,
    event: addEvent,
    "interaction-contentful-paint": addInteractionPaint,
    "soft-navigation"(entry: SoftNavigation) {
      sendAll(view);
      view = beginView(urlName(entry.name), entry.startTime, "soft");
      view._interactionId = entry.interactionId;
      send(view, "FCP", { value: sinceStart(endOf(entry)) });
      addInteractionPaint(entry.getLargestInteractionContentfulPaint());
    },
  };
  // By their ends, so that the click which leaves a page is that page's.
  const read = (entries: PerformanceEntry[]): void => {
    for (const entry of entries.sort((a, b) => endOf(a) - endOf(b))) guard(readers[entry.entryType]!)(entry as never);
  };
  const observer = new PerformanceObserver((list) => read(list.getEntries()));
  for (const type of Object.keys(readers).filter(supports)) {
    observer.observe({ type, buffered: true, durationThreshold: SHORTEST_EVENT_MS });
  }

  // A soft navigation or a restore fetches no document, so it has no TTFB. A browser may withhold the load's.
  if (navigation().responseStart! > 0) send(view, "TTFB", { value: firstByteMs() });

  const onInput = (event: Event): void => {
    const used = view;
    if (!event.isTrusted || used._isLargestPaintFinal) return;
    setTimeout(
      guard(() => {
        used._isLargestPaintFinal = true;
        send(used, "LCP", used._largestPaint);
      }),
      PAINT_REPORTED_WITHIN_MS,
    );
  };
  listen("click", onInput);
  listen("keydown", onInput);

  const onLeaving = (): void => {
    read(observer.takeRecords());
    sendAll(view);
    void flush();
  };
  listen("visibilitychange", () => document.hidden && onLeaving());
  listen("pagehide", onLeaving);

  listen("pageshow", ({ persisted, timeStamp }) => {
    if (!persisted) return;
    const restored = (view = beginView(pageName(), timeStamp, "restore"));
    // The browser reports no paint for a restore. The whole page is on the screen once its first frame is over.
    const onDrawn = guard(() => {
      const drawn = { value: performance.now() - timeStamp };
      send(restored, "FCP", drawn);
      if (supports("largest-contentful-paint")) send(restored, "LCP", drawn);
    });
    requestAnimationFrame(() => requestAnimationFrame(onDrawn));
  });
};

export const watchVitals = (): unknown => whenActive(watchPageViews);
