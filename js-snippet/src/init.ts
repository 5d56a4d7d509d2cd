import type { Options, Rumline } from "./api";
import { guard } from "./guard";
import { inert } from "./page";

/** Starts an ES module. Importing one touches nothing, so it is safe in server-side rendering. */
export const initModule = <Given extends Options>(watch: (options: Given) => Rumline, options: Given): Rumline => {
  const running = typeof document != "undefined" && guard(watch)(options);
  return running || { load: inert(), start: inert, report() {}, vital() {}, tag() {}, flush: () => Promise.resolve() };
};

/** Only a module that the collector serves can tell the collector from its own address. */
export const servedFrom = <Given extends Options>(moduleUrl: string, options?: Given): Given => ({
  ...options!,
  endpoint: options?.endpoint || new URL("/beacon", moduleUrl).href,
});
