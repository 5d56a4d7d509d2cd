// A page may run several of our scripts, or one of them twice. Here they find each other, so that a wait counts once.
import type { Routes, Rumline } from "./api";

/** Its field names are a contract between scripts. */
interface Shared {
  /** The one that measures this page. */
  rumline?: Rumline;
  /** Those of the script that watches the page's waits. */
  routes?: Routes;
  /** When the app's latest transition of its own began, on the page's clock. */
  appStartMs?: number;
}

export const shared = (): Shared => ((window as unknown as Record<symbol, Shared>)[Symbol.for("rumline")] ||= {});
