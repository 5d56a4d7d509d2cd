// Finding the route: what in an address is one, and when it changes.
import { guard, listen } from "../guard";
import { patch } from "./patch";

interface NavigationEvent {
  navigationType?: string;
  destination?: { sameDocument: boolean };
}

/** The path, and a hash router's own path. A query or an anchor is a place within a route. */
export const routeOf = (address: { pathname: string; hash: string }): string =>
  address.pathname + (/^#!?\/[^?#]+/.exec(address.hash)?.[0] || "");

/** The query, or a hash router's own. */
const currentQuery = (): string | undefined => location.href.split("?")[1];

/** Listens to the Navigation API, in the browsers that have it. */
export const onNavigation = (type: string, action: (event: NavigationEvent) => unknown): unknown =>
  (window as { navigation?: EventTarget }).navigation?.addEventListener(type, guard(action as never));

/** Tells of each new route, and whether it took the place of the last one in the history; and of each new query within one. */
export const watchAddress = (onRoute: (isReplaced?: boolean) => void, onQuery: () => void): void => {
  let route = routeOf(location);
  let query = currentQuery();
  const check = (isReplaced?: boolean): void => {
    const onChange = route != routeOf(location) ? onRoute : query != currentQuery() && onQuery;
    route = routeOf(location);
    query = currentQuery();
    if (onChange) onChange(isReplaced);
  };

  for (const method of ["pushState", "replaceState"] as const) {
    // On the prototype, so that a later patch there is not shadowed. An earlier one on the object shadows it.
    const host = history[method] == History.prototype[method] ? History.prototype : history;
    patch(host, method, () => check(method == "replaceState"));
  }
  listen("popstate", () => check());
  onNavigation("currententrychange", (event) => check(event.navigationType == "replace"));
};
