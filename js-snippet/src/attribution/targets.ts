import type { BeaconEvent, Target } from "../outbox";
import { type Activity, isThirdParty } from "../waits/activity";
import type { Step } from "../waits/critical-path";
import { serverTimings } from "../waits/stages";
import { targetPath } from "../waits/target-path";
import { seesScripts } from "./scripts";

const MAX_TARGETS = 5;
const MIN_SHARE_OF_TOTAL = 0.05;
/** Where scripts cannot be seen, a short wait beside a long one of unknown cause would be taken for the culprit. */
const MIN_SHARE_OF_UNEXPLAINED = 0.5;

const typeOf = ({ _kind: kind }: Activity): Target["type"] =>
  kind == "execution" ? "script" : kind == "request" ? kind : "resource";

/** Empty for data: and blob:, a browser extension, or a script with no address. */
const nameOf = (activity: Activity): string =>
  /^(http|ws)/.test(activity.name) ? new URL(activity.name).host + targetPath(activity) : "";

/** The few that took the time, longest first. `savedMs` tells what the event would gain without some activities. */
export const targetsOf = (
  path: Step[],
  totalMs: number,
  stageOf: (step: Step) => string | undefined,
  savedMs: (isRemoved: (activity: Activity) => boolean) => number,
): Target[] => {
  const targets: Record<string, Target> = {};
  let unexplainedMs = totalMs;
  for (const step of path) {
    const type = typeOf(step._activity);
    const target = nameOf(step._activity);
    const ms = Math.round(step._endMs - step._startMs);
    if (target) {
      targets[type + target] = {
        type,
        target,
        ms: ms + (targets[type + target]?.ms || 0),
        stage: stageOf(step),
        third_party: isThirdParty(step._activity),
      };
      unexplainedMs -= ms;
    }
  }
  return Object.values(targets)
    .filter(
      ({ ms }) => ms > totalMs * MIN_SHARE_OF_TOTAL && (seesScripts() || ms > unexplainedMs * MIN_SHARE_OF_UNEXPLAINED),
    )
    .sort((a, b) => b.ms - a.ms)
    .slice(0, MAX_TARGETS)
    .map((target) => {
      const gainMs = savedMs((activity) => typeOf(activity) == target.type && nameOf(activity) == target.target);
      return { ...target, saves_ms: Math.min(Math.round(gainMs), target.ms) };
    });
};

/** The wait for a load's document, which lies before the load's total. */
export const documentTarget = (event: BeaconEvent, page: Activity, waitMs: number): Target => ({
  type: "document",
  target: nameOf(page),
  ms: Math.round(waitMs),
  // A copy from a cache still has the header of the time when it was made.
  server_timing: /hit|browser/.test(event.cache!) ? undefined : serverTimings(page._entry),
});
