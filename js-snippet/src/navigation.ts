import { type Mark, sinceNavigation } from "./clock";
import { guard } from "./guard";
import { pathName } from "./names";

export type Durations = Record<string, number>;

interface Navigation extends PerformanceNavigationTiming {
  activationStart?: number;
  finalResponseHeadersStart?: number;
}

export const navigation = (): Partial<Navigation> => guard(() => performance.getEntriesByType("navigation")[0])() || {};

/** With Early Hints, `responseStart` is the interim response and not the document's. */
const finalResponseMs = (entry: Partial<Navigation>): number | undefined =>
  entry.finalResponseHeadersStart || entry.responseStart;

/** When the user opened a prerendered page; 0 for any other. */
export const activationMs = (): number => navigation().activationStart || 0;

/** 0 until the browser has reported it. */
export const firstPaintMs = (): number =>
  performance.getEntriesByName("first-contentful-paint", "paint")[0]?.startTime || 0;

export const navigationType = (): string =>
  activationMs() ? "prerender" : navigation().type?.replace("_", "-") || "unknown";

/** With the fragment, which holds the route under a hash router. */
export const urlName = (address: string): string => {
  const url = new URL(address);
  return pathName(url.pathname + url.hash);
};

/** The name of the path that was loaded. By the time a late script runs, a router may have changed the address. */
export const loadedName = (): string => guard(urlName)(navigation().name!) || pathName();

/** Where the first load begins, if the browser says. Only the deprecated API has `domLoading`. */
export const loadStart = (): Mark | undefined => {
  const timing = performance.timing as PerformanceTiming | undefined;
  const pageMs = timing?.domLoading ? timing.domLoading - timing.navigationStart : finalResponseMs(navigation());
  return pageMs! > 0 ? sinceNavigation(pageMs!) : undefined;
};

/** The phases before `domLoading`. Browsers give 0 for a time they withhold, and some give negative ones. */
export const networkPhases = (domLoadingMs: number): Durations => {
  const entry = navigation();
  const phases: Durations = {};
  let otherMs = Math.round(domLoadingMs - activationMs());
  const add = (name: string, from = 0, to = 0): void => {
    // Nobody waited for what a prerendered page did before it was opened.
    if (from > activationMs() && to >= from) otherMs -= phases[name] = Math.round(to - from);
  };
  // Firefox starts a redirect at 0. One that is withheld has no end either.
  add("redirect", entry.redirectStart || 0.1, entry.redirectEnd);
  add("dns", entry.domainLookupStart, entry.domainLookupEnd);
  add("connect", entry.connectStart, entry.connectEnd);
  add("server", entry.requestStart, finalResponseMs(entry));
  // Such as a service worker's start, or a redirect across origins. With it, the phases add up to the wait.
  if (otherMs >= 0) phases.other = otherMs;
  return phases;
};
