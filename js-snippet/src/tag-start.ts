import type { Options, Rumline } from "./api";
import { type EarlyCall, type StandIn, drain } from "./calls";
import type { watchCore } from "./core";
import { ownScript, parseQuery, scriptOptions } from "./script-options";

type Host = { rumline?: StandIn & { load?: object; q?: EarlyCall[] } };

/** Starts from a script tag with the options that it carries, and defines `window.rumline`. */
export const startFromTag = (file: string, watch: typeof watchCore): void => {
  const script = ownScript(file);
  const given = scriptOptions(script);
  const early = (window as Host).rumline;
  if (!given.app) console.error("rumline: no data-app");

  const options = {
    ...given,
    endpoint: given.endpoint || (script?.src && new URL("/beacon", script.src).href),
    sample: parseFloat(given.sample!),
    timeout: parseFloat(given.timeout!),
    tags: parseQuery(given.tags),
  };
  (window as Host).rumline = watch(options as Options, (rumline: Rumline) => {
    if (early?.q) {
      early.real = rumline;
      (early.load as StandIn).real = rumline.load;
      drain(early.q);
    }
  });
};
