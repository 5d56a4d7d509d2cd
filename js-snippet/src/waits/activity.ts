// Something that took time and that the user may have waited for: a download, or the run of a script.
export interface Activity {
  /** Its address, under the name that Resource Timing gives it. */
  name: string;
  /** Each kind is also a stage of a load. A request is a `fetch`, an XHR or a message on a socket. */
  _kind: "document" | "styles" | "scripts" | "execution" | "request" | "resources";
  _startMs: number;
  /** When the page got the headers, or learnt that there would be none. Infinite until then. */
  _answeredMs: number;
  _method?: string;
  /** GraphQL's name for it. */
  _operation?: string;
  _hasFailed?: boolean;
  /** An image, a beacon, or a request that the page marked as unimportant. */
  _isBackground?: boolean;
  _isSocket?: boolean;
  /** The same for every turn of a poll. */
  _pollKey?: string;
  /** How many times it was made while the user did nothing. */
  _idleTurns?: number;
  /** Arrives with the end of the body, and never if the page leaves the body unread. */
  _entry?: PerformanceResourceTiming;
}

/** Browsers round their clocks, so the same moment can read this much apart. */
export const ROUNDING_MS = 2;
/** Things that are this close happen at once. WebKit can date the end of a body this long after the page has read it. */
export const AT_ONCE_MS = 50;
/** The longest pause between an answer and what the page does with it. */
export const REACTION_MS = 200;

export const finishedMs = (activity: Activity): number => activity._entry?.responseEnd || activity._answeredMs;

/** Whether the page got an answer, or more of its body, shortly before a time. */
export const precedes = (request: Activity, ms: number): boolean =>
  request._answeredMs <= ms + ROUNDING_MS && ms < Math.max(request._answeredMs, finishedMs(request)) + REACTION_MS;

export const isPoll = (request: Activity): boolean => request._idleTurns! > 1;

export const byStart = (activities: Activity[]): Activity[] => [...activities].sort((a, b) => a._startMs - b._startMs);

/** An address, or a host's last two labels, or three as in example.co.uk. The list of public suffixes is too large. */
const siteOf = (address: string): string | undefined =>
  /[^.]+(\.com?|\.\d+\.\d+)?\.?[^.]*$/.exec(new URL(address).hostname)?.[0];

export const isThirdParty = (activity: Activity): boolean => siteOf(activity.name) != siteOf(location.href);

/** Whether the address is that of one of our scripts. */
export const isRumline = (address: string): boolean => /\/rumline[^/]*\.m?js/.test(address);
