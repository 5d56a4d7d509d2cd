// /rumline.mjs
import type { Options, Rumline } from "./api";
import { initModule, servedFrom } from "./init";
import { watchPage } from "./page";

export const init = (options?: Options): Rumline => initModule(watchPage, servedFrom(import.meta.url, options));
