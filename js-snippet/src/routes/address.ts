// Finding the route: what in an address is one, and when it changes.
import { guard, listen } from "../guard";
import { patch } from "./patch";

/** The path, and a hash router's own path. A query or an anchor is a place within a route. */
export const routeOf = (address: { pathname: string; hash: string }): string =>
  address.pathname + (/^#!?\/[^?#]+/.exec(address.hash)?.[0] || "");

/** Tells of each new route, and whether it took the place of the last one in the history. */
export const watchAddress = (onRoute: (replaced?: boolean) => void): void => {
  let route = routeOf(location);
  const check = (replaced?: boolean): void => {
    if (route != (route = routeOf(location))) onRoute(replaced);
  };

  for (const method of ["pushState", "replaceState"] as const) {
    // On the prototype, so that a later patch there is not shadowed. An earlier one on the object shadows it.
    const host = history[method] == History.prototype[method] ? History.prototype : history;
    patch(host, method, () => check(method == "replaceState"));
  }
  listen("popstate", () => check());
  (self as { navigation?: EventTarget }).navigation?.addEventListener(
    "currententrychange",
    guard((event) => check((event as { navigationType?: string }).navigationType == "replace")),
  );
};
