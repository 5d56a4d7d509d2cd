// Finding the start: the input that set the page to work, and the requests that followed from it.
import { routeOf } from "./address";
import { afterPaint, nowMs } from "./frames";
import { type PageRequest, REACTION_MS, finishedMs, isPoll } from "./requests";

/** Something that set the page to work: the user's input, or else a new address or the load itself. */
export interface Trigger {
  _startMs: number;
  /** The end of the frame that followed it, and so of its handlers. */
  _handledMs: number;
  /** The link, button or field, or whatever else invites a click or has the keyboard's focus. */
  _control?: Element;
  /** A key that is not Enter, or an edit of a field. More may follow, and pages wait for a pause. */
  _isTyping?: boolean;
  _linkRoute?: string;
}

/** How long a control may take to act after a wait that cannot be seen, such as a timer. */
export const UNSEEN_WAIT_MS = 1000;
const CONTROLS = "a,button,input,select,textarea,summary,[role=button],[data-rumline-name]";

export const newTrigger = (event?: MouseEvent & KeyboardEvent & InputEvent): Trigger => {
  // The path leads into shadow roots, where the event's target stops at their host.
  const path = (event?.composedPath() || []).filter((node) => node instanceof Element) as HTMLAnchorElement[];
  // Another button or a held key opens a menu or a tab, and `href="#"` leads to no other route.
  const link = path.find(
    (node) =>
      node.localName == "a" && routeOf(node) != routeOf(location) && !event!.button && !event!.ctrlKey && !event!.metaKey,
  );
  const isKey = event?.type == "keydown";
  const isTyping = isKey ? event.key != "Enter" : !!event?.inputType;
  const trigger = {
    _startMs: event?.timeStamp || nowMs(),
    _handledMs: Infinity,
    _control:
      path.find((node) => node.matches(CONTROLS)) ||
      (isKey ? path[0] || document.body : path.find((node) => getComputedStyle(node).cursor == "pointer")),
    _isTyping: isTyping,
    _linkRoute: link && !isTyping ? routeOf(link) : undefined,
  };
  afterPaint(() => (trigger._handledMs = nowMs()));
  return trigger;
};

/** The requests that a trigger's handlers made, or made after a pause, and those that followed from their answers. */
export const requestsOf = (trigger: Trigger, requests: PageRequest[]): PageRequest[] => {
  const { _startMs: startMs, _handledMs: handledMs } = trigger;
  let untilMs = handledMs + (trigger._isTyping ? UNSEEN_WAIT_MS : trigger._control ? 2 * REACTION_MS : 0);
  return requests
    .filter(
      (request) =>
        request._startMs >= startMs &&
        !request._isBackground &&
        // What the input's own handlers ask for is no poll.
        (!isPoll(request, startMs) || request._startMs < handledMs),
    )
    .sort((a, b) => a._startMs - b._startMs)
    .filter((request) => request._startMs < untilMs && (untilMs = Math.max(untilMs, finishedMs(request) + REACTION_MS)));
};

/** Until when the page is known to have been at work on a trigger. An unanswered request may be a long poll. */
export const workedUntilMs = (trigger: Trigger, requests: PageRequest[]): number =>
  Math.max(
    trigger._handledMs,
    ...requestsOf(
      trigger,
      requests.filter((request) => request._answeredMs < Infinity),
    ).map((request) => finishedMs(request) + REACTION_MS),
  );

/** Whether the address that has just changed is this input's doing. A link to it holds through any wait. */
export const ledHere = (input: Trigger, requests: PageRequest[]): boolean =>
  input._linkRoute == routeOf(location) || nowMs() < workedUntilMs(input, requests) + (input._control ? UNSEEN_WAIT_MS : 0);
