// The core with route changes, automatic load stages and attribution.
import type { AutoOptions, Rumline } from "./api";
import { explain } from "./attribution/explain";
import { watchFirstPaint } from "./attribution/load";
import { seesScripts, watchWaits } from "./attribution/waits";
import { setExplainer } from "./explainer";
import { guard } from "./guard";
import { beforeFlush } from "./outbox";
import { watchPage } from "./page";
import { watch } from "./routes/watch";

/** Chromium reports a frame's scripts once the frame is on the screen, which is after the event has ended. */
const SCRIPTS_KNOWN_AFTER_MS = 200;

export const watchEverything = (options: AutoOptions, replayEarlyCalls?: (rumline: Rumline) => void): Rumline => {
  const held = new Set<() => void>();
  let released: Promise<void> | undefined;

  setExplainer((event, finished, send) => {
    const release = guard(() => {
      if (held.delete(release)) {
        // An event is worth more than its attribution.
        guard(() => explain(event, finished, RegExp("/beacon$|" + (options.ignore || "^$"))))();
        send();
      }
    });
    held.add(release);
    if (!seesScripts() || document.hidden) release();
    else released = new Promise((resolve) => setTimeout(() => resolve(release()), SCRIPTS_KNOWN_AFTER_MS));
  });
  beforeFlush(() => held.forEach((release) => release()));
  guard(watchWaits)();
  guard(watchFirstPaint)();

  const rumline = watchPage(options, replayEarlyCalls);
  const { flush } = rumline;
  rumline.flush = async () => {
    if (held.size) await released;
    return flush();
  };
  if (options.routes != "off") guard(watch)({ rumline }, options);
  return rumline;
};
