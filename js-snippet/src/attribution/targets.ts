import { type Durations, navigation } from "../navigation";
import type { BeaconEvent, Target } from "../outbox";
import { isThirdParty } from "../waits/network";
import { serverTimings } from "../waits/stages";
import { targetPath } from "../waits/target-path";
import { type Activity, seesScripts } from "./activities";
import type { Step } from "./critical-path";

const MAX_TARGETS = 5;
const MAX_SERVER_TIMINGS = 10;
const MIN_SHARE_OF_TOTAL = 0.05;
/** Where scripts cannot be seen, a short wait beside a long one of unknown cause would be taken for the culprit. */
const MIN_SHARE_OF_UNEXPLAINED = 0.5;

const typeOf = ({ _request: request }: Activity): Target["type"] =>
  request ? (request._kind == "data" ? "request" : "resource") : "script";

/** Nothing for data: and blob:, a browser extension, or a script with no address. */
const nameOf = (url: string, operation?: string): string | false =>
  /^(http|ws)/.test(url) && new URL(url).host + targetPath(url, operation);

/** The few that took the time, longest first. `savedMs` tells what the event would gain without some activities. */
export const targetsOf = (
  path: Step[],
  totalMs: number,
  stageOf: (step: Step) => string | undefined,
  savedMs: (isRemoved: (activity: Activity) => boolean) => number,
): Target[] => {
  const targets = new Map<string, Target>();
  let unexplainedMs = totalMs;
  for (const step of path) {
    const type = typeOf(step);
    const target = nameOf(step._url, step._request?._operation);
    if (target) {
      const ms = Math.round(step._endMs - step._startMs);
      const earlier = targets.get(type + target);
      targets.set(type + target, {
        type,
        target,
        ms: ms + (earlier?.ms || 0),
        saves_ms: 0,
        stage: earlier && earlier.ms > ms ? earlier.stage : stageOf(step),
        third_party: isThirdParty(step._url),
      });
      unexplainedMs -= ms;
    }
  }
  return [...targets.values()]
    .filter(({ ms }) => ms > totalMs * MIN_SHARE_OF_TOTAL && (seesScripts() || ms > unexplainedMs * MIN_SHARE_OF_UNEXPLAINED))
    .sort((a, b) => b.ms - a.ms)
    .slice(0, MAX_TARGETS)
    .map((target) => {
      const gainMs = savedMs(
        (activity) => typeOf(activity) == target.type && nameOf(activity._url, activity._request?._operation) == target.target,
      );
      return { ...target, saves_ms: Math.round(Math.max(0, Math.min(gainMs, target.ms))) };
    });
};

/** The wait for a load's document, which lies before the load's total. */
export const documentTarget = (event: BeaconEvent): Target[] => {
  const target = nameOf(navigation().name!);
  const ms = Object.values(event.network!).reduce((sumMs, phaseMs) => sumMs + phaseMs, 0);
  const serverTiming: Durations = {};
  for (const [name, durationMs] of [...serverTimings(navigation())].slice(0, MAX_SERVER_TIMINGS)) {
    // A copy from a cache still has the header of the time when it was made.
    if (event.cache != "browser" && durationMs < (navigation().responseEnd || ms)) serverTiming[name] = Math.round(durationMs);
  }
  return target && ms ? [{ type: "document", target, ms, saves_ms: ms, server_timing: serverTiming }] : [];
};
