// Whether the user saw a wait fail. A failure that they do not notice is none.
import type { Piece } from "./content";
import { latestMs, weightOf } from "./end";
import { type PageRequest, REACTION_MS, precedes } from "./requests";

/** What frameworks' error boundaries and most apps in English say. A caught exception leaves no other trace. */
const ERROR_TEXT = /went wrong|(application|unexpected|server) error|error (has )?occurred|(failed|unable) to (load|fetch)/i;

/** The first of a wait's requests that failed and was not tried again. */
export const failedRequest = (requests: PageRequest[]): PageRequest | undefined =>
  requests.find(
    (request) =>
      request._hasFailed &&
      !requests.some(
        (retry) => retry.name == request.name && retry._operation == request._operation && retry._startMs > request._answeredMs,
      ),
  );

/**
 * When the page showed an error message; 0 if it did not. Such a message is short, so it is little content that
 * came after a failure. In a page that has more, it must have come at once, and not in answer to something else.
 */
export const errorShownMs = (
  drawn: Piece[],
  isSmallPage: boolean,
  maxMessagePx: number,
  requests: PageRequest[],
  thrownMs: number,
): number => {
  const failed = failedRequest(requests);
  const lastMs = latestMs(drawn.filter((piece) => piece._drawnMs < Infinity));
  if (failed) {
    const after = drawn.filter((piece) => piece._drawnMs >= failed._answeredMs - 2);
    const successes = requests.filter(
      (other) => other._kind == "data" && !other._hasFailed && other._answeredMs > failed._answeredMs && other._answeredMs <= lastMs,
    );
    // A script that is missing may be a tracker's, which does not keep the page from getting its data.
    if (isSmallPage && after[0] && (failed._kind == "data" || !successes[0])) return lastMs;
    const message = after.filter(
      (piece) => precedes(failed, piece._drawnMs) && !successes.some((other) => precedes(other, piece._drawnMs)),
    );
    if (message.some((piece) => piece._text) && weightOf(after) < maxMessagePx) return latestMs(message);
  }
  return isSmallPage && thrownMs && Math.abs(lastMs - thrownMs) < REACTION_MS ? lastMs : 0;
};

export const saysError = (pieces: Piece[]): boolean => pieces.some((piece) => ERROR_TEXT.test(piece._text!));
