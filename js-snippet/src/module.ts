// "rumline"
import type { Options, Rumline } from "./api";
import { initModule } from "./init";
import { watchPage } from "./page";

export const init = (options: Options): Rumline => initModule(watchPage, options);
