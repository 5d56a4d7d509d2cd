import { pathName } from "../names";
import type { Target } from "../outbox";
import { type Step, isRequest } from "./critical-path";

const MAX_TARGETS = 5;
const MAX_LENGTH = 200;
const MIN_SHARE_OF_TOTAL = 0.05;
/** Beside a much longer wait of unknown cause, a short one would be taken for the culprit. */
const MIN_SHARE_OF_UNEXPLAINED = 0.25;

/** An address, or the last two labels of a host, or three as in example.co.uk. The public suffix list is 80 KB. */
const site = (host: string): string | undefined =>
  /^[\d.]+$|[^.]+(\.(com?|org|net|gov|edu|ac|ne|or)(?=\...$))?(\.[^.]+)?$/.exec(host)?.[0];

/** The few that took the time, longest first. One that was waited for twice lies in the stage of its longer wait. */
export const targetsOf = (steps: Step[], totalMs: number, stageOf: (step: Step) => string | undefined): Target[] => {
  const targets = new Map<string, Target>();
  let unexplainedMs = totalMs;
  for (const step of steps.sort((a, b) => b[2] - b[1] - (a[2] - a[1]))) {
    const [wait, fromMs, toMs] = step;
    // Not data: or blob:, a browser extension, or a script with no address.
    if (/^http/.test(wait.url)) {
      const url = new URL(wait.url);
      const type = wait.entry ? (isRequest(wait) ? "request" : "resource") : "script";
      const target = (url.host + pathName(url.pathname)).slice(0, MAX_LENGTH);
      const found = targets.get(type + target) || {
        type,
        target,
        ms: 0,
        stage: stageOf(step),
        third_party: site(url.hostname) != site(location.hostname),
      };
      found.ms = Math.round(found.ms + toMs - fromMs);
      unexplainedMs -= toMs - fromMs;
      targets.set(type + target, found);
    }
  }
  return [...targets.values()]
    .filter(({ ms }) => ms > Math.max(totalMs * MIN_SHARE_OF_TOTAL, unexplainedMs * MIN_SHARE_OF_UNEXPLAINED))
    .sort((a, b) => b.ms - a.ms)
    .slice(0, MAX_TARGETS);
};
