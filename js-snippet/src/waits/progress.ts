// How a wait stands: its end and its outcome so far, and whether it is safe to decide. All kinds share this.
import { CHARACTER_PX, type Content, type Piece } from "./content";
import { RICH_SHARE, SUBSTANTIAL_SHARE, isServerRendered, mostlyDrawnMs, placeholdersGoneMs, weightOf } from "./end";
import { errorShownMs, failedRequest, saysError } from "./failure";
import { Placeholder } from "./layout";
import { type PageRequest, REACTION_MS, ROUNDING_MS, finishedMs, isPoll, precedes } from "./requests";
import { type Trigger, UNSEEN_WAIT_MS, requestsOf } from "./trigger";

/** What has happened in a wait, besides drawing and requests. Times are on the page's clock. */
export interface Facts {
  _kind: "load" | "route" | "interaction";
  _trigger: Trigger;
  /** When the path changed or, in an interaction, the query. */
  _addressedMs?: number;
  /** The address that a route change led to. */
  _address?: string;
  /** The last uncaught exception. */
  _thrownMs?: number;
  /** When the page last set out for another document, or raised an alert. Either can be its answer. */
  _reactedMs?: number;
  /** Only in a load: what was drawn by this time came with the document. */
  _servedMs?: number;
  /** Only in a load: the document or its scripts are still arriving. */
  _isArriving?: boolean;
  /** Only in a load: the page's scripts ran before ours, so it may have requests open that cannot be seen. */
  _beganUnseen?: boolean;
}

export interface Progress {
  /** The change to the page that completed the content or showed the error; 0 if there was none. */
  _endMs: number;
  _hasFailed: boolean;
  /** The user is still waiting. */
  _isLoading: boolean;
  _isSubstantial: boolean;
  /** Nothing more is likely to come. */
  _isFinal: boolean;
  /** The requests that the wait itself made. */
  _made: PageRequest[];
  /** With them, whatever else the content may have waited for. */
  _needed: PageRequest[];
}

/** How long nothing must happen before the end is certain. Code that is being imported cannot be seen. */
const QUIET_MS = 2000;
/** How long more is awaited when little is showing, or something may still be under way. */
const MAX_DOUBT_MS = 8000;
/** Both are this many times as long in a load whose first requests could not be seen. */
const UNSEEN_PATIENCE = 2;
/** A request that is made this close to the input or the new address is the wait's, even if it is also polled. */
const AT_ONCE_MS = 50;
/** Where there is no substantial main content, a dialog or a repeated text counts for this much, and a menu for less. */
const MINOR_FACTOR = 0.1;
const BESIDE_FACTOR = 0.02;
/** A logo's words, or a word or two while the page loads. */
const FEW_WORDS_PX = 30 * CHARACTER_PX;

/** What an interaction drew in answer to its requests. What it drew at once, as a menu, nobody waited for. */
const drawnInAnswer = (content: Content, made: PageRequest[]): Piece[] =>
  content._pieces.filter((piece) =>
    made.some(
      (request) =>
        request._answeredMs <= piece._drawnMs + ROUNDING_MS &&
        (precedes(request, piece._drawnMs) ||
          piece._drawnMs == Infinity ||
          piece._drawnMs <= content._placeholderGoneMs ||
          piece._drawnMs - finishedMs(request) < (piece._isRepeated ? UNSEEN_WAIT_MS : QUIET_MS + UNSEEN_WAIT_MS) ||
          piece._url),
    ),
  );

export const assess = (facts: Facts, content: Content, requests: PageRequest[], nowMs: number): Progress => {
  const { _startMs: startMs } = facts._trigger;
  const { _placeholder: placeholder, _viewportPx: viewportPx } = content;
  const { _addressedMs: addressedMs = 0, _thrownMs: thrownMs = 0, _reactedMs: reactedMs = 0, _servedMs: servedMs = 0 } = facts;
  const isLoad = facts._kind == "load";
  const isInteraction = facts._kind == "interaction";

  const recent = requests.filter((request) => finishedMs(request) > startMs);
  const polls = recent.filter(
    (request) =>
      isPoll(request, startMs) && [startMs, addressedMs].every((ms) => Math.abs(request._startMs - ms) > AT_ONCE_MS),
  );
  const shownUrls = new Set(content._pieces.map((piece) => piece._url));
  const needed = recent.filter((request) => (request._isBackground ? shownUrls.has(request.name) : !polls.includes(request)));
  // One from before the start, as on hovering over a link, can be waited for, but may as well be a long poll.
  const made = isInteraction
    ? requestsOf(facts._trigger, needed)
    : needed.filter((request) => (isLoad || request._startMs >= startMs) && !request._isBackground);
  const isAnswer = (ms: number, among = made): boolean => among.some((request) => precedes(request, ms));

  const pieces = isInteraction && !addressedMs ? drawnInAnswer(content, made) : content._pieces;
  // An interaction's answer may be anywhere: in a dialog, a toast or a menu.
  const factorOf = (piece: Piece): number =>
    !isInteraction && (piece._isOverlay ? isLoad : piece._isBeside)
      ? BESIDE_FACTOR
      : (!isInteraction && piece._isOverlay) || piece._isRepeated || (isAnswer(piece._drawnMs, polls) && !isAnswer(piece._drawnMs))
        ? MINOR_FACTOR
        : 1;
  const main = pieces.filter((piece) => factorOf(piece) == 1);
  const isSubstantial = weightOf(main) > viewportPx * SUBSTANTIAL_SHARE && !content._cover;
  const isServed = isServerRendered(main, servedMs, viewportPx);
  let contentMs = mostlyDrawnMs(isServed ? main.filter((piece) => piece._drawnMs <= servedMs) : isSubstantial ? main : pieces, factorOf);
  if (contentMs || (isInteraction && made[0])) contentMs = Math.max(contentMs, placeholdersGoneMs(main, content));
  if (isInteraction && !contentMs && weightOf(content._pieces) < viewportPx * SUBSTANTIAL_SHARE) {
    // The answer may only take something away, or change how it looks. Or it is another document.
    contentMs = Math.max(0, ...[...content._touchesMs, reactedMs].filter((ms) => isAnswer(ms)));
  }

  const unanswered = made.filter((request) => request._answeredMs == Infinity);
  // Many a socket's message has no answer.
  const isPending = facts._isArriving || unanswered.some((request) => !request._messagesMs);
  const inFrame = pieces.filter((piece) => !piece._isBeside || piece._isOverlay || isInteraction);
  const isOnlyShell = isLoad && !inFrame[0] && weightOf(pieces) < viewportPx * RICH_SHARE;
  const hasAnswered = contentMs > servedMs && isAnswer(contentMs);
  const isEmpty = !contentMs || isOnlyShell || (!isSubstantial && placeholder > Placeholder.None && !content._hasForm);
  // Little content is the real thing if it came in answer to a request: "No results".
  const isConvincing = isSubstantial || (!isEmpty && (hasAnswered || (isLoad && content._hasForm)));

  const failed = failedRequest(made);
  const isSmallPage = !isSubstantial && !(content._hasForm && !isInteraction);
  let failedMs = 0;
  if (failed && (precedes(failed, reactedMs) || failed.name == facts._address)) failedMs = failed._answeredMs;
  else if (thrownMs && Math.abs(reactedMs - thrownMs) < REACTION_MS) failedMs = thrownMs;
  else if (isEmpty || (isLoad && !isConvincing && weightOf(inFrame) < FEW_WORDS_PX)) {
    // An interaction that shows nothing has left the page as it was, and its request may have been a tracker's.
    if (!isPending && (placeholder || !isInteraction)) failedMs = failed?._answeredMs || thrownMs;
  }
  if (!failedMs && !isServed && (!isEmpty || !placeholder)) {
    const drawn = (isSubstantial ? main : inFrame).filter((piece) => piece._drawnMs > servedMs);
    failedMs = errorShownMs(drawn, isSmallPage, viewportPx * RICH_SHARE, made, thrownMs);
  }
  if (!failedMs && weightOf(main) < viewportPx * RICH_SHARE && !isServed && saysError(main)) failedMs = contentMs;

  const endMs = Math.max(contentMs < Infinity || !failedMs ? contentMs : 0, failedMs);
  const isLoading =
    !failedMs &&
    (endMs == Infinity ||
      (isConvincing
        ? isPending && placeholder > Placeholder.None && !isServed
        : isPending || placeholder == Placeholder.Certain || (isLoad && (isOnlyShell || !contentMs))));
  const patience = facts._beganUnseen ? UNSEEN_PATIENCE : 1;
  const sinceEndMs = nowMs - Math.max(startMs, addressedMs, endMs);
  const quietMs = nowMs - Math.max(startMs, addressedMs, endMs, ...made.map(finishedMs));
  const isInDoubt =
    !isConvincing ||
    placeholder ||
    content._awaitsImage ||
    // A picture alone may be the logo of a splash screen.
    (isLoad && !main.some((piece) => piece._text)) ||
    // Its body may still be arriving.
    made.some((request) => !request._entry && !request._hasFailed);
  return {
    _endMs: endMs,
    _hasFailed: failedMs > 0,
    _isLoading: isLoading,
    _isSubstantial: isSubstantial,
    _made: made,
    _needed: isInteraction ? needed.filter((request) => request._isBackground || made.includes(request)) : needed,
    _isFinal:
      !isLoading &&
      // A poll or a stream that the page opened never goes quiet.
      (sinceEndMs > MAX_DOUBT_MS * patience
        ? isSubstantial || (isConvincing && !isPending) || quietMs > REACTION_MS || (isLoad && !isPending)
        : !isInDoubt && quietMs > QUIET_MS * patience),
  };
};
