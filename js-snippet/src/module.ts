// "rumline"
import type { Options, Rumline } from "./api";
import { initModule } from "./init";
import { watchCore } from "./core";

export const init = (options: Options): Rumline => initModule(watchCore, options);
