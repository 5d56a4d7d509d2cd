// /rumline.mjs
import type { Options, Rumline } from "./api";
import { initModule, servedFrom } from "./init";
import { watchCore } from "./core";

export const init = (options?: Options): Rumline => initModule(watchCore, servedFrom(import.meta.url, options));
