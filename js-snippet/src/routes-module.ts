// The add-on as an ES module. Importing it touches nothing, so it is safe in server-side rendering.
import type { Measurement, RouteOptions, Routes, Rumline } from "./api";
import { guard } from "./guard";
import { watch } from "./routes/watch";

let watching = false;
let latest: Measurement | undefined;

export const watchRoutes = (rumline: Rumline, options: RouteOptions = {}): Routes => {
  // A second watcher, as after a hot reload, would count every route change twice.
  if (typeof document != "undefined" && !watching) {
    watching = true;
    guard(watch)({ rumline: { start: (name, given) => (latest = rumline.start(name, given)) } }, options);
  }
  return { rename: (name) => latest?.rename(name) };
};
