import { pathName } from "../names";
import type { Target } from "../outbox";
import { type Wait, isRequest, seesScripts } from "./waits";

const MAX_TARGETS = 5;
const MIN_SHARE_OF_TOTAL = 0.05;
/** Where scripts cannot be seen, a short wait beside a long one of unknown cause would be taken for the culprit. */
const MIN_SHARE_OF_UNEXPLAINED = 0.5;

/** An address, or a host's last two labels, or three as in example.co.uk. The list of public suffixes is too large. */
const site = (url: URL | Location): string | undefined => /[^.]+(\.com?|\.\d+\.\d+)?\.?[^.]*$/.exec(url.hostname)?.[0];

/** The few that took the time, longest first. */
export const targetsOf = (path: Wait[], totalMs: number, stageOf: (wait: Wait) => string | undefined): Target[] => {
  const targets: Record<string, Target> = {};
  let unexplainedMs = totalMs;
  for (const wait of path) {
    // Not data: or blob:, a browser extension, or a script with no address.
    if (/^http/.test(wait.url)) {
      const url = new URL(wait.url);
      const type = wait.isRun ? "script" : isRequest(wait) ? "request" : "resource";
      const target = url.host + pathName(url.pathname);
      const ms = Math.round(wait.endMs - wait.startMs);
      const earlier = targets[type + target];
      targets[type + target] = {
        type,
        target,
        ms: ms + (earlier?.ms || 0),
        stage: earlier && earlier.ms > ms ? earlier.stage : stageOf(wait),
        third_party: site(url) != site(location),
      };
      unexplainedMs -= ms;
    }
  }
  return Object.values(targets)
    .filter(({ ms }) => ms > totalMs * MIN_SHARE_OF_TOTAL && (seesScripts() || ms > unexplainedMs * MIN_SHARE_OF_UNEXPLAINED))
    .sort((a, b) => b.ms - a.ms)
    .slice(0, MAX_TARGETS);
};
