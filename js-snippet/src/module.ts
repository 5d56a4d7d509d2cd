// "rumline"
import type { Options, Rumline } from "./api";
import { initOnce } from "./init";
import { watchPage } from "./page";

export const init = (options: Options): Rumline => initOnce(watchPage, options);
