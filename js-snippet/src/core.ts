// The core alone: loads that end at the first paint, and the app's own calls.
import type { Options, Rumline } from "./api";
import { watchPage } from "./page";
import { watchUnreportedPaint } from "./unreported-paint";

export const watchCore = (options: Options, replayEarlyCalls?: (rumline: Rumline) => void): Rumline =>
  watchPage(options, replayEarlyCalls, watchUnreportedPaint, "paint");
