// Whether the user saw a wait fail. A failure that they do not notice is none.
import { type Activity, REACTION_MS, ROUNDING_MS, precedes } from "./activity";
import type { Piece } from "./content";
import { RICH_SHARE, latestMs, weightOf } from "./end";

/** What frameworks' error boundaries and most apps in English say. A caught exception leaves no other trace. */
const ERROR_TEXT = /went wrong|(application|unexpected) error|failed to load/i;

/** One of a wait's requests that failed and was not tried again. */
export const failedRequest = (requests: Activity[]): Activity | undefined =>
  requests.find(
    (request) =>
      request._hasFailed &&
      !requests.some(
        (retry) =>
          retry.name == request.name && retry._pollKey == request._pollKey && retry._startMs > request._answeredMs,
      ),
  );

/**
 * When the page showed an error message; 0 if it did not. That is little content which came soon after a
 * failure, and not in answer to a request that went well. With `isSurely`, any little that came after is one.
 */
export const errorShownMs = (pieces: Piece[], requests: Activity[], failedMs: number, isSurely: boolean): number => {
  const after = pieces.filter((piece) => piece._drawnMs >= failedMs - ROUNDING_MS);
  const isMessage = ({ _drawnMs: drawnMs }: Piece): boolean =>
    isSurely ||
    (drawnMs < failedMs + 2 * REACTION_MS &&
      !requests.some((other) => !other._hasFailed && other._answeredMs > failedMs && precedes(other, drawnMs)));
  return weightOf(after) < RICH_SHARE ? latestMs(after.filter(isMessage)) : 0;
};

export const saysError = (pieces: Piece[]): boolean =>
  weightOf(pieces) < RICH_SHARE && pieces.some((piece) => ERROR_TEXT.test(piece._text?.data as string));
