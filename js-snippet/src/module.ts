// The ES module. Importing it touches nothing, so it is safe in server-side rendering.
import type { Options, Rumline } from "./api";
import { guard } from "./guard";
import { inert, watchPage } from "./page";

let running: Rumline | undefined;

export const init = (options: Options): Rumline => {
  if (typeof document != "undefined") running ||= guard(watchPage)(options);
  return running || { load: inert(), start: inert, report() {}, vital() {}, flush: () => Promise.resolve() };
};
