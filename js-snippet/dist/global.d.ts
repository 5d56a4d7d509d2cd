import type { Rumline } from "./rumline.js";

declare global {
  /** Defined by the script tag. */
  var rumline: Rumline;
}
