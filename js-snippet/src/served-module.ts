// The ES module as the collector serves it. Only this copy can tell the collector from its own address.
import type { Options, Rumline } from "./api";
import { init as initModule } from "./module";

export const init = (options?: Options): Rumline =>
  initModule({ ...options!, endpoint: options?.endpoint || new URL("/beacon", import.meta.url).href });
