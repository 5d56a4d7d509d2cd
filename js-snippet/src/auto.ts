// The core with route changes, automatic load stages and attribution.
import type { AutoOptions, Rumline } from "./api";
import { watchPage } from "./page";
import { beforeFlush, flush } from "./outbox";
import { watch } from "./routes/watch";
import { explain } from "./attribution/explain";
import { watchFirstPaint } from "./attribution/load";
import { watchScripts } from "./attribution/waits";
import { setExplainer } from "./explainer";
import { guard } from "./guard";
import { watchVitals } from "./vitals/watch";

/** Browsers report the last frame's scripts, and sometimes the last download, only after the event has ended. */
const ALL_REPORTED_AFTER_MS = 200;

/** Each sends an event that is waiting for that. */
const held = new Set<() => void>();
let released: Promise<unknown> | undefined;

export const watchEverything = (options: AutoOptions, replayEarlyCalls?: (rumline: Rumline) => void): Rumline => {
  setExplainer((event, finished, send) => {
    const release = guard(() => {
      if (held.delete(release)) {
        // An event is worth more than its attribution.
        guard(explain)(event, finished);
        send();
      }
    });
    held.add(release);
    released = new Promise((resolve) => setTimeout(resolve, ALL_REPORTED_AFTER_MS)).then(release);
  });
  beforeFlush(() => held.forEach((release) => release()));
  guard(watchScripts)();
  guard(watchFirstPaint)();

  const rumline = watchPage(options, (started) => {
    if (options.vitals != "off") {
      watchVitals();
      // A site that also passes on what the web-vitals library measures would count each vital twice.
      started.vital = () => {};
    }
    replayEarlyCalls?.(started);
  });
  // A page that is being left cannot wait.
  rumline.flush = guard(async () => {
    if (held.size && !document.hidden && window.event?.type != "pagehide") await released;
    return flush();
  }) as typeof flush;
  // With no snippet to report to, the add-on only keeps the requests that attribution needs.
  guard(watch)(options.routes == "off" ? {} : { rumline }, options);
  return rumline;
};
