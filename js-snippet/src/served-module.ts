// /rumline.mjs
import type { Options, Rumline } from "./api";
import { initOnce, servedFrom } from "./init";
import { watchPage } from "./page";

export const init = (options?: Options): Rumline => initOnce(watchPage, servedFrom(import.meta.url, options));
