// /rumline-auto.mjs
import type { AutoOptions, Rumline } from "./api";
import { initOnce, servedFrom } from "./init";
import { watchEverything } from "./auto";

export const init = (options?: AutoOptions): Rumline => initOnce(watchEverything, servedFrom(import.meta.url, options));
