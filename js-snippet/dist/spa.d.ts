import type { RouteOptions, Routes, Rumline } from "./rumline.js";

/** Times every route change. Later calls add nothing; on a server, it does nothing. */
export declare function watchRoutes(rumline: Rumline, options?: RouteOptions): Routes;
