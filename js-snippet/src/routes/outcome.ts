// The outcome of a route change as things stand, and whether it is safe to decide.
import type { Content, Piece } from "./content";
import { findEnd, precedes } from "./end";
import { nowMs, paintedAfter } from "./frames";
import { type PageRequest, finishedMs, requests } from "./requests";
import { REACTION_MS } from "./start";

export interface Progress {
  /** The change to the page that completed the content or showed the error; 0 if there was none. */
  endMs: number;
  /** When the user saw an error; 0 if they did not. */
  failedMs: number;
  /** The user is still waiting. */
  isLoading?: boolean;
  isSubstantial: boolean;
  /** Nothing more is likely to come. */
  isFinal: boolean;
  /** The requests that the content may have waited for. */
  needed: PageRequest[];
}

/** How long nothing must happen before the end is certain. Code that is being imported cannot be seen. */
const QUIET_MS = 2000;
/** How long more is awaited when little is showing, or something may still be under way. */
const MAX_DOUBT_MS = 8000;
/** A request that is made this close to the input or the new address is the route's, even if it is also polled. */
const AT_ONCE_MS = 50;

/** When the page drew something in answer to a failure, and not to a later request that went well. */
const answerTo = (failed: PageRequest, pieces: Piece[], own: PageRequest[]): number | undefined =>
  pieces.find(
    (piece) =>
      !piece.isMinor &&
      precedes(failed, piece.drawnMs) &&
      !own.some((other) => !other.hasFailed && other.answeredMs > failed.answeredMs && precedes(other, piece.drawnMs)),
  )?.drawnMs;

/** `thrownMs` is the time of the last uncaught exception, or 0. */
export const assess = (content: Content, startMs: number, routedMs: number, thrownMs: number): Progress => {
  const { pieces, hasPlaceholder } = content;
  const recent = requests.filter((request) => finishedMs(request) > startMs);
  const isPoll = (request: PageRequest): boolean =>
    request.idleTurns > 1 &&
    Math.abs(request.startMs - routedMs) > AT_ONCE_MS &&
    Math.abs(request.startMs - startMs) > AT_ONCE_MS;
  const needed = recent.filter((request) =>
    request.isBackground ? pieces.some((piece) => piece.url == request.url) : !isPoll(request),
  );
  // One from before the start, as on hovering over a link, can be waited for, but may as well be a long poll.
  const own = needed.filter((request) => request.startMs >= startMs && !request.isBackground);
  const [contentMs, isSubstantial] = findEnd(pieces, own, recent.filter(isPoll));
  const isPending = own.some((request) => request.answeredMs == Infinity);
  const isEmpty = !contentMs || (!isSubstantial && hasPlaceholder);
  // Little content is the real thing if it came in answer to a request: "No results".
  const isConvincing = isSubstantial || (!isEmpty && own.some((request) => precedes(request, contentMs)));

  const failed = own.find(
    (request) => request.hasFailed && !own.some((retry) => retry.url == request.url && retry.startMs > request.startMs),
  );
  // An error message is short, so little content after a failure is taken for one.
  const failedMs =
    (isEmpty
      ? !isPending && (failed?.answeredMs || thrownMs)
      : failed && (!isSubstantial && failed.answeredMs <= contentMs ? contentMs : answerTo(failed, pieces, own))) || 0;

  const endMs = Math.max(contentMs, failedMs);
  const isLoading =
    paintedAfter(endMs) == Infinity ||
    (!failedMs && (isConvincing ? isPending && hasPlaceholder : isPending || hasPlaceholder));
  const sinceEndMs = nowMs() - Math.max(routedMs, endMs);
  const quietMs = nowMs() - Math.max(routedMs, endMs, ...own.map(finishedMs));
  const isInDoubt =
    !isConvincing ||
    hasPlaceholder ||
    content.awaitsImage ||
    // Its body may still be arriving.
    own.some((request) => !request.entry && !request.hasFailed);
  return {
    endMs,
    failedMs,
    isLoading,
    isSubstantial,
    needed,
    // A poll or a stream that the route opened never goes quiet.
    isFinal:
      !isLoading &&
      (sinceEndMs > MAX_DOUBT_MS ? isConvincing || quietMs > REACTION_MS : !isInDoubt && quietMs > QUIET_MS),
  };
};
