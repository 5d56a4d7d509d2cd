// /rumline-auto.mjs
import type { AutoOptions, Rumline } from "./api";
import { initModule, servedFrom } from "./init";
import { watchEverything } from "./auto";

export const init = (options?: AutoOptions): Rumline =>
  initModule(watchEverything, servedFrom(import.meta.url, options));
