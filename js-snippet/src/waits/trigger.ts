// Finding the start: the input that set the page to work, and the requests that followed from it.
import { type Activity, REACTION_MS, byStart, finishedMs, isPoll } from "./activity";
import { routeOf } from "./address";
import { afterPaint, nowMs } from "./frames";

/** Something that set the page to work: the user's input, or else a new address or the load itself. */
export interface Trigger {
  _startMs: number;
  /** The end of the frame that followed it, and so of its handlers. */
  _handledMs: number;
  /** The link, button or field, or whatever else invites a click or has the keyboard's focus. */
  _control?: Element;
  /** A key that is not Enter, or an edit of a field. More may follow, and pages wait for a pause. */
  _isTyping?: unknown;
  _linkRoute?: string;
}

/** How long a control may take to act after a wait that cannot be seen, such as a timer. */
export const UNSEEN_WAIT_MS = 1000;

export const newTrigger = (event?: MouseEvent & KeyboardEvent & InputEvent): Trigger => {
  // The path leads into shadow roots, where the event's target stops at their host.
  const path = ((event?.composedPath() || []) as HTMLAnchorElement[]).filter((node) => node.localName);
  const isTyping = event?.type == "keydown" ? event.key != "Enter" : event?.inputType;
  // Another button or a held key opens a menu or a tab, and `href="#"` leads to no other route.
  const link = path.find(
    (node) =>
      node.localName == "a" &&
      routeOf(node) != routeOf(location) &&
      !(isTyping || event!.button || event!.ctrlKey || event!.metaKey),
  );
  const trigger = {
    _startMs: event?.timeStamp || nowMs(),
    _handledMs: Infinity,
    _control:
      path.find((node) => node.matches("a,button,input")) ||
      (/key|input/.test(event?.type as string)
        ? path[0] || document.body
        : path.find((node) => getComputedStyle(node).cursor == "pointer")),
    _isTyping: isTyping,
    _linkRoute: link && routeOf(link),
  };
  afterPaint(() => (trigger._handledMs = nowMs()));
  return trigger;
};

/** The requests that a trigger's handlers made, or made after a pause, and those that followed from their answers. */
export const requestsOf = (trigger: Trigger, downloads: Activity[]): Activity[] => {
  let untilMs = trigger._handledMs + (trigger._isTyping ? UNSEEN_WAIT_MS : trigger._control ? 2 * REACTION_MS : 0);
  return byStart(downloads).filter(
    (request) =>
      request._startMs >= trigger._startMs &&
      request._startMs < untilMs &&
      !request._isBackground &&
      // What the input's own handlers ask for is no poll.
      (!isPoll(request) || request._startMs < trigger._handledMs) &&
      (untilMs = Math.max(untilMs, finishedMs(request) + REACTION_MS)),
  );
};

/** Until when the page is known to have been at work on a trigger. An unanswered request may be a long poll. */
export const workedUntilMs = (trigger: Trigger, downloads: Activity[]): number =>
  Math.max(
    trigger._handledMs,
    ...requestsOf(
      trigger,
      downloads.filter((request) => request._answeredMs < Infinity),
    ).map((request) => finishedMs(request) + REACTION_MS),
  );
