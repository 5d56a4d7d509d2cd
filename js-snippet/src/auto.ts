// The core with loads that end at their content, route changes, interactions and attribution.
import type { AutoOptions, Rumline } from "./api";
import { watchPage } from "./page";
import type { Finished } from "./event";
import { type BeaconEvent, beforeFlush, flush } from "./outbox";
import { watch } from "./waits/watch";
import { explain } from "./attribution/explain";
import { watchScripts } from "./attribution/scripts";
import { setExplainer } from "./explainer";
import { guard } from "./guard";
import { watchVitals } from "./vitals/watch";
import { shared } from "./shared";
import { interactionNamer } from "./waits/interaction";
import { watchLoad } from "./waits/load";

/** Browsers report the last frame's scripts, and sometimes the last download, only after the event has ended. */
const ALL_REPORTED_AFTER_MS = 200;

/** Each sends an event that is waiting for that. */
const held = new Set<() => void>();
let released: Promise<unknown> | undefined;

const holdForExplaining = (event: BeaconEvent, finished: Finished, send: () => void): void => {
  const release = guard(() => {
    if (held.delete(release)) {
      // An event is worth more than its attribution.
      guard(explain)(event, finished);
      send();
    }
  });
  held.add(release);
  released = new Promise((resolve) => setTimeout(resolve, ALL_REPORTED_AFTER_MS)).then(release);
};

/** A page that is being left cannot wait. */
const flushWhenExplained = async (): Promise<void> => {
  if (held.size && !document.hidden && window.event?.type != "pagehide") await released;
  return flush();
};

export const watchEverything = (options: AutoOptions, replayEarlyCalls?: (rumline: Rumline) => void): Rumline => {
  const running = shared().rumline;
  // Beside a core that is running already, this script can still add route changes and interactions.
  if (!running || !shared().routes) {
    guard(watch)({
      ...options,
      _core: () => shared().rumline,
      _interactionNamer: options.interactions != "off" && interactionNamer,
    });
  }
  setExplainer(holdForExplaining);
  const onStart = (rumline: Rumline): void => {
    if (!running) {
      beforeFlush(() => {
        for (const release of held) release();
      });
      guard(watchScripts)();
      rumline.flush = guard(flushWhenExplained) as typeof flush;
      if (options.vitals != "off") {
        watchVitals();
        // A site that also passes on what the web-vitals library measures would count each vital twice.
        rumline.vital = () => {};
      }
    }
    replayEarlyCalls?.(rumline);
  };
  return watchPage(options, onStart, watchLoad, "content");
};
