// What is known of a request, and how it relates in time to what the page did.
export interface PageRequest {
  /** Its address, under the name that Resource Timing gives it. */
  name: string;
  _startMs: number;
  /** When the page got the headers or the first message, or learnt that there would be none. Infinite until then. */
  _answeredMs: number;
  /** Data comes by `fetch`, XHR or a socket, and code is a script or a style sheet. Anything else has no kind. */
  _kind?: "data" | "code";
  _method?: string;
  /** GraphQL's name for it. */
  _operation?: string;
  _hasFailed?: boolean;
  /** An image, a beacon, or one that the page marked as unimportant. */
  _isBackground?: boolean;
  /** It goes to another site than the page's. */
  _isThirdParty?: boolean;
  /** How many times, one after another, it was made while the user did nothing, and when first. */
  _idleTurns?: number;
  _firstIdleMs?: number;
  /** Only for a socket: when the messages came that followed its opening, or a message from the page. */
  _messagesMs?: number[];
  /** Arrives with the end of the body, and never if the page leaves the body unread. */
  _entry?: PerformanceResourceTiming;
}

/** Browsers round their clocks, so the same moment can read this much apart. */
export const ROUNDING_MS = 2;
/** WebKit can date the end of a body after the page has read it. */
export const LATE_END_MS = 50;
/** The longest pause between an answer and what the page does with it. */
export const REACTION_MS = 200;

export const finishedMs = (request: PageRequest): number => request._entry?.responseEnd || request._answeredMs;

/** When the page last got something from it, up to a time. A body that ended later was streaming until then. */
export const usedMs = (request: PageRequest, byMs: number): number =>
  Math.min(request._messagesMs?.filter((ms) => ms <= byMs + ROUNDING_MS).pop() || finishedMs(request), byMs);

/** Whether the page got an answer, or more of it, shortly before a time. */
export const precedes = (request: PageRequest, ms: number): boolean =>
  request._answeredMs <= ms + ROUNDING_MS && ms - usedMs(request, ms) < REACTION_MS;

/** A load may ask for one address a few times in turn. Once a poll is known, it is known at its next turn. */
export const isPoll = (request: PageRequest, waitStartMs: number): boolean =>
  request._idleTurns! > (request._firstIdleMs! < waitStartMs ? 1 : 3);
