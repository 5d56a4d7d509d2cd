// "rumline/auto"
import type { AutoOptions, Rumline } from "./api";
import { initModule } from "./init";
import { watchEverything } from "./auto";

export const init = (options: AutoOptions): Rumline => initModule(watchEverything, options);
