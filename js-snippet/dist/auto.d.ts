import type { AutoOptions, Rumline } from "./rumline.js";

/** Like `init` of "rumline", with route changes, automatic load stages and attribution. */
export declare function init(options: AutoOptions): Rumline;
