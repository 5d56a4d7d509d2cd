// "rumline/auto"
import type { AutoOptions, Rumline } from "./api";
import { initOnce } from "./init";
import { watchEverything } from "./auto";

export const init = (options: AutoOptions): Rumline => initOnce(watchEverything, options);
