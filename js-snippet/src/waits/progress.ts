// How a wait stands: its end and its outcome so far, and whether it is safe to decide. All kinds share this.
import { AT_ONCE_MS, type Activity, REACTION_MS, ROUNDING_MS, finishedMs, isPoll, precedes } from "./activity";
import type { Content, Piece } from "./content";
import { RICH_SHARE, SUBSTANTIAL_SHARE, mostlyDrawnMs, placeholdersGoneMs, weightOf } from "./end";
import { errorShownMs, failedRequest, saysError } from "./failure";
import { Placeholder } from "./layout";
import { type Trigger, UNSEEN_WAIT_MS, requestsOf } from "./trigger";

export const enum Kind {
  Interaction,
  Route,
  Load,
}

/** What has happened in a wait, besides drawing and requests. Times are on the page's clock. */
export interface Facts {
  _kind: Kind;
  _trigger: Trigger;
  /** When the path changed or, in an interaction, the query. */
  _addressedMs?: number;
  /** The last uncaught exception. */
  _thrownMs?: number;
  /** When the page last set out for another document, or raised an alert. Either can be its answer. */
  _reactedMs?: number;
  /** Only in a load: what was drawn by this time came with the document. */
  _servedMs?: number;
  /** Only in a load: the document or its scripts are still arriving. */
  _isArriving?: boolean;
}

export interface Progress {
  /** The change to the page that completed the content or showed the error; 0 if there was none. */
  _endMs: number;
  _hasFailed: boolean;
  /** The user is still waiting. */
  _isLoading: unknown;
  _isSubstantial: boolean;
  /** Nothing more is likely to come. */
  _isFinal: boolean;
  /** The requests that the wait itself made. */
  _made: Activity[];
  /** With them, whatever else the content may have waited for. */
  _needed: Activity[];
}

/** How long nothing must happen before the end is certain. Code that is being imported cannot be seen. */
const QUIET_MS = 2000;
/** How long more is awaited when little is showing, or something may still be under way. */
const MAX_DOUBT_MS = 8000;
/** Both are longer in a load: requests from before this script ran cannot be seen until they end. */
const LOAD_PATIENCE_MS = 3000;
/** What an interaction draws later than this after an answer has another cause. */
const MAX_RENDER_MS = 3000;
/** A load may ask for one address this many times, as for the pages of a list, before that is a poll. */
const LOAD_TURNS = 3;
/** Where there is no substantial main content, a menu, a dialog or a repeated text counts for this much. */
const MINOR_FACTOR = 0.1;
/** A logo's words, or a word or two while the page loads. */
const FEW_WORDS_SHARE = 0.004;

export const assess = (facts: Facts, content: Content, downloads: Activity[], nowMs: number): Progress => {
  const startMs = facts._trigger._startMs;
  const placeholder = content._placeholder;
  const { _addressedMs: addressedMs = 0, _reactedMs: reactedMs = 0, _servedMs: servedMs = 0 } = facts;
  const isLoad = facts._kind == Kind.Load;
  const isInteraction = facts._kind == Kind.Interaction;

  // The requests. One that is made together with the input or the new address is the wait's, even if it is also polled.
  const recent = downloads.filter((request) => finishedMs(request) > startMs);
  const polls = recent.filter((request) =>
    isLoad
      ? request._idleTurns! > LOAD_TURNS
      : isPoll(request) &&
        Math.abs(request._startMs - startMs) > AT_ONCE_MS &&
        Math.abs(request._startMs - addressedMs) > AT_ONCE_MS,
  );
  const needed = recent.filter((request) =>
    request._isBackground ? content._pieces.some((piece) => piece._url == request.name) : !polls.includes(request),
  );
  // One from before the start, as on hovering over a link, can be waited for, but may as well be a long poll.
  const made = isInteraction
    ? requestsOf(facts._trigger, recent)
    : needed.filter((request) => request._startMs >= startMs && !request._isBackground);
  const isAnswer = (ms: number, among = made): boolean => among.some((request) => precedes(request, ms));
  const failed = failedRequest(made);
  const faultMs = failed?._answeredMs || facts._thrownMs || 0;
  const isPending =
    facts._isArriving ||
    // Many a message on a socket has no answer.
    made.some((request) => request._answeredMs == Infinity && !request._isSocket) ||
    // Browsers cut requests off as the user leaves: when the navigation begins, or shortly before the page goes.
    (failed && (nowMs < faultMs + UNSEEN_WAIT_MS || (reactedMs && faultMs > reactedMs)));

  // The content. What an interaction draws at once, as a menu, nobody waited for. Its answer may be anywhere.
  const pieces = content._pieces.filter(
    ({ _drawnMs: drawnMs, _isRepeated: isRepeated }) =>
      !isInteraction ||
      addressedMs ||
      made.some(
        (request) =>
          request._answeredMs <= drawnMs + ROUNDING_MS &&
          drawnMs < finishedMs(request) + (isRepeated ? UNSEEN_WAIT_MS : MAX_RENDER_MS),
      ),
  );
  const factorOf = (piece: Piece): number =>
    (!isInteraction && (piece._isBeside || piece._isOverlay)) ||
    piece._isRepeated ||
    (isAnswer(piece._drawnMs, polls) && !isAnswer(piece._drawnMs))
      ? MINOR_FACTOR
      : 1;
  const main = pieces.filter((piece) => factorOf(piece) == 1);
  const isSubstantial = weightOf(main) > SUBSTANTIAL_SHARE && !content._cover;
  // A page is server-rendered if the document brought substantial content, and nothing later outweighs that.
  const served = main.filter((piece) => piece._drawnMs <= servedMs);
  const isServed = weightOf(served) > Math.max(SUBSTANTIAL_SHARE, weightOf(main) / 2);
  let contentMs = mostlyDrawnMs(isServed ? served : isSubstantial || (isLoad && main[0]) ? main : pieces, factorOf);
  if (isInteraction && !contentMs && weightOf(content._pieces) < SUBSTANTIAL_SHARE) {
    // The answer may only take something away, or change how it looks. Or it is another document.
    contentMs = Math.max(0, ...[...content._touchesMs, reactedMs].filter((ms) => isAnswer(ms)));
  }
  contentMs &&= Math.max(contentMs, placeholdersGoneMs(main, content));

  const isBlank =
    !contentMs ||
    (isLoad && weightOf(pieces) < RICH_SHARE && pieces.every((piece) => piece._isBeside && !piece._isOverlay));
  const isComplete = isSubstantial || (isLoad && content._hasForm);
  // Little content is the real thing if it came in answer to a request: "No results".
  const isConvincing = isComplete || (!isBlank && !placeholder && contentMs > servedMs && isAnswer(contentMs));
  const isEmpty = !isConvincing && (isBlank || placeholder || (isLoad && weightOf(main) < FEW_WORDS_SHARE));

  // The outcome. An interaction that shows nothing has left the page as it was, and its request may have been a tracker's.
  let failedMs = !isServed && saysError(main) ? contentMs : 0;
  if (faultMs && !failedMs) {
    if ((reactedMs >= faultMs && reactedMs < faultMs + REACTION_MS) || failed?.name == location.href)
      failedMs = faultMs;
    else if (isEmpty) failedMs = !isPending && (placeholder || !isInteraction) ? faultMs : 0;
    else if (!isServed && (failed ? !(isLoad && content._hasForm) : !isComplete)) {
      const drawn = (main[0] ? main : pieces).filter((piece) => piece._drawnMs > servedMs);
      failedMs = errorShownMs(drawn, made, faultMs, !isComplete && failed?._kind == "request");
    }
  }

  const endMs = Math.max(contentMs, failedMs);
  const isLoading =
    endMs == Infinity ||
    (!failedMs &&
      (isConvincing
        ? isPending && placeholder && !isServed
        : isPending || placeholder == Placeholder.Certain || (isLoad && isBlank && !isAnswer(contentMs))));
  const changedMs = Math.max(addressedMs, endMs) + (isLoad ? LOAD_PATIENCE_MS : 0);
  const isInDoubt =
    !isConvincing ||
    placeholder ||
    content._awaitsImage ||
    // Its body may still be arriving.
    made.some((request) => !request._entry && !request._hasFailed);
  return {
    _endMs: endMs,
    _hasFailed: failedMs > 0,
    _isLoading: isLoading,
    _isSubstantial: isSubstantial,
    _made: made,
    _needed: needed.filter((request) => !isInteraction || request._isBackground || made.includes(request)),
    // A poll or a stream that the page opened never goes quiet.
    _isFinal:
      !isLoading &&
      (nowMs > changedMs + MAX_DOUBT_MS
        ? isComplete || !isPending
        : !isInDoubt && nowMs > Math.max(changedMs, ...made.map(finishedMs)) + QUIET_MS),
  };
};
