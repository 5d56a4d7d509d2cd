// The single-page add-on: times each route change from the click to the painted frame.
// It must stay within 1,000 bytes gzipped, which is why it is one closure with flat state.
import type { Measurement, RouteOptions, Rumline } from "../api";
import { afterFrame } from "../frame";

type Method = (this: unknown, ...args: unknown[]) => unknown;
type After = (result: never, self: never, ...args: never[]) => unknown;

/** Hands each call of a browser's method to `after`, which may replace its result. */
const patch = <Host>(host: Host, name: keyof Host, after: After, original = host[name] as Method): Method =>
  ((host[name] as Method) = function (...args) {
    const result = original.apply(this, args);
    try {
      return after(result as never, this as never, ...(args as never[])) || result;
    } catch {
      return result;
    }
  });

export const watch = (host: { rumline?: Pick<Rumline, "start"> }, options: RouteOptions): void => {
  const ignored = RegExp("/beacon$|" + (options.ignore || "^$"));
  /** A request that is over has the time -1. */
  let pending: { startTime: number }[] = [];
  /** The latest first. */
  let answered: PerformanceResourceTiming[] = [];
  let path = location.pathname;
  /** The time of the user's last action, until a route change takes it. */
  let inputMs: number;
  let linkPath: string | undefined;
  /**
   * Set while the page has been at work ever since that action, or since the route changed. It holds
   * the latest wait for rest, which voids the earlier ones: whatever began it may bring more work.
   */
  let working: unknown;
  let route: Measurement | undefined;
  let startMs: number;
  /** The last change to the page that has been drawn, and the end of its frame. */
  let changedMs: number;
  let paintedMs: number;

  const awaitRest = (): void => {
    const finishIfAtRest = (): void => {
      if (working == finishIfAtRest && !pending.some((request) => request.startTime >= (route ? startMs : inputMs))) {
        if (route) {
          let renderMs = changedMs - startMs;
          let untilMs = changedMs;
          for (const request of answered) {
            // Nobody waited for an answer that came after the last change to the page.
            if (request.startTime >= startMs && request.responseEnd <= changedMs) {
              // Requests in parallel are one wait.
              const waitMs = Math.min(untilMs, request.responseEnd) - (untilMs = Math.min(untilMs, request.startTime));
              renderMs -= waitMs;
              route.add("request", waitMs);
              for (const timing of request.serverTiming) {
                if (timing.duration) route.add("server-" + timing.name, timing.duration);
              }
              if (request.responseStatus >= 500) route.fail();
            }
          }
          route.add("render", renderMs);
          route.add("paint", paintedMs - changedMs);
          route.end({ endTime: paintedMs });
        }
        changes.disconnect();
        route = working = undefined;
      }
    };
    working = finishIfAtRest;
    // A framework that renders in slices changes nothing until it is done, but it keeps the thread
    // busy. Safari has no idle callback: the array is empty options to the one and a delay to the other.
    (self.requestIdleCallback || setTimeout)(() => afterFrame(finishIfAtRest), [200] as never);
  };

  const changed = (): void => {
    const atMs = performance.now();
    afterFrame(() => {
      changedMs = atMs;
      paintedMs = performance.now();
    });
  };
  const changes = new MutationObserver(changed);

  const routed = (evenWithoutInput?: 1): void => {
    if (path != (path = location.pathname)) {
      // A link holds through waits that cannot be seen, such as for the route's code.
      const clickedMs = (working || linkPath == path) && inputMs;
      if (route && !clickedMs) route.rename();
      else if (clickedMs || evenWithoutInput) {
        route?.abort();
        route = host.rumline?.start("", { startTime: (startMs = clickedMs || performance.now()) });
        changes.observe(document, { subtree: true, childList: true, characterData: true });
      }
      inputMs = 0;
      changed();
      awaitRest();
    }
  };

  /** Gives the function to call when the request is over. */
  const begin = (url: string): (() => void) => {
    const request = { startTime: performance.now() };
    if (!ignored.test(url)) pending = [request, ...pending].slice(0, 200);
    return () => {
      request.startTime = -1;
      if (working) awaitRest();
    };
  };

  // The caller gets the derived promise, so that a rejection it leaves unhandled is still reported.
  const reading = (result: Promise<unknown>, response: { url: string }, target = response): unknown =>
    result.finally(begin(target.url || (target as unknown as string)));

  for (const type of ["click", "keydown", "popstate"]) {
    addEventListener(
      type,
      (event) => {
        inputMs = event.timeStamp;
        linkPath = (event.target as Partial<Element>).closest?.("a")?.pathname;
        awaitRest();
        if (type == "popstate") routed();
      },
      true,
    );
  }
  patch(history, "pushState", () => routed(1));
  // With no action behind it, this is an app tidying its address as it starts.
  patch(history, "replaceState", () => routed());
  patch(self, "fetch", reading);
  patch(XMLHttpRequest.prototype, "open", (_, request: XMLHttpRequest, __, url: string) =>
    request.addEventListener("loadend", begin(url)),
  );
  // fetch resolves at the headers, and the body may take much longer.
  patch(Response.prototype, "json", reading);
  patch(Response.prototype, "text", reading);
  // The browser's own buffer stops at 250 entries. Kept here: fetch, xmlhttprequest and script.
  new PerformanceObserver((list) => {
    for (const request of list.getEntries() as PerformanceResourceTiming[]) {
      if (/^[fxs]/.test(request.initiatorType) && !ignored.test(request.name)) {
        answered = [request, ...answered].slice(0, 200);
      }
    }
  }).observe({ type: "resource" });
};
