// The add-on as an ES module. Importing it touches nothing, so it is safe in server-side rendering.
import type { RouteOptions, Routes, Rumline } from "./api";
import { guard } from "./guard";
import { shared } from "./shared";
import { watch } from "./waits/watch";

export const watchRoutes = (rumline: Rumline, options?: RouteOptions): Routes => {
  const isBrowser = typeof document != "undefined";
  // A second watcher, as after a hot reload or beside a tag, would count every route change twice.
  if (isBrowser && !shared().routes) guard(watch)({ ...options, _core: () => rumline });
  return { rename: (name) => isBrowser && shared().routes?.rename(name) };
};
