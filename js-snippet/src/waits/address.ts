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

const currentQuery = (): string => location.search + location.hash.split("?")[1];

/** Listens to the Navigation API, in the browsers that have it. */
export const onNavigation = (type: string, action: (event: NavigationEvent) => unknown): unknown =>
  (self as { navigation?: EventTarget }).navigation?.addEventListener(type, guard(action as never));

/** Tells of each new route, and of each new query within one. `how` is "push", "replace" or "traverse". */
export const watchAddress = (onRoute: (how?: string) => void, onQuery: (how?: string) => void): void => {
  let route = routeOf(location);
  let query = currentQuery();
  const check = (how?: string): void => {
    const onChange = route != routeOf(location) ? onRoute : query != currentQuery() && onQuery;
    route = routeOf(location);
    query = currentQuery();
    if (onChange) onChange(how);
  };

  for (const how of ["push", "replace"] as const) {
    const method = `${how}State` as const;
    // On the prototype, so that a later patch there is not shadowed. An earlier one on the object shadows it.
    patch(history[method] == History.prototype[method] ? History.prototype : history, method, () => check(how));
  }
  listen("popstate", () => check("traverse"));
  onNavigation("currententrychange", (event) => check(event.navigationType));
};
