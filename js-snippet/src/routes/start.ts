// Finding the start: the click or key press that led to a new route.
import { routeOf } from "./address";
import { nowMs } from "./frames";
import { finishedMs, requests } from "./requests";

/** Something that set the page to work: the user's input, or else the new address itself. */
export interface Trigger {
  startMs: number;
  /** The end of the frame that followed it, and so of its handlers. */
  handledMs: number;
  /** Whether it was on something that invites a click. */
  onControl?: boolean;
  linkRoute?: string;
}

/** The longest pause between an answer and what the page does with it. */
export const REACTION_MS = 200;
/** How long a control may take to change the address after a wait that cannot be seen, such as a timer. */
export const UNSEEN_WAIT_MS = 1000;

export const newTrigger = (event?: MouseEvent): Trigger => {
  // The path leads into shadow roots, where the event's target stops at their host.
  const path = (event?.composedPath() || []) as HTMLAnchorElement[];
  // Another button or a held key opens a menu or a tab, and `href="#"` leads to no other route.
  const link = path.find(
    (node) =>
      node.localName == "a" && routeOf(node) != routeOf(location) && !event!.button && !event!.ctrlKey && !event!.metaKey,
  );
  const trigger = {
    startMs: event?.timeStamp || nowMs(),
    handledMs: Infinity,
    linkRoute: link && routeOf(link),
    onControl:
      event?.type == "keydown" ||
      path.some(
        (node) => node.localName && (node.matches("a,button,input") || getComputedStyle(node).cursor == "pointer"),
      ),
  };
  requestAnimationFrame(() => setTimeout(() => (trigger.handledMs = nowMs())));
  return trigger;
};

/** Until when the page was at work on a trigger, following one request to the next, up to a time. */
export const workedUntilMs = (trigger: Trigger, upToMs = nowMs()): number =>
  requests
    .filter(
      (request) =>
        request.startMs >= trigger.startMs &&
        // What the input's own handlers ask for is no poll.
        (request.idleTurns < 2 || request.startMs < trigger.handledMs) &&
        request.answeredMs <= upToMs,
    )
    .sort((a, b) => a.startMs - b.startMs)
    .reduce(
      (untilMs, request) =>
        request.startMs < untilMs + REACTION_MS ? Math.max(untilMs, finishedMs(request) + REACTION_MS) : untilMs,
      trigger.handledMs,
    );

/** Whether the route that has just begun is this input's doing. A link to it holds through any wait. */
export const ledHere = (input: Trigger): boolean =>
  input.linkRoute == routeOf(location) || nowMs() < workedUntilMs(input) + (input.onControl ? UNSEEN_WAIT_MS : 0);
