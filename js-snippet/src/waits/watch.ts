// Turns the user's inputs and the page's addresses into waits.
import type { RouteOptions, Routes, Rumline } from "../api";
import { guard, listen } from "../guard";
import { shared } from "../shared";
import type { WaitMeasurement, WaitStart } from "../wait-api";
import { onNavigation, watchAddress } from "./address";
import { nowMs } from "./frames";
import { changed, prepareObserving } from "./mutations";
import { requests, watchRequests } from "./network";
import type { PageRequest } from "./requests";
import { type Trigger, UNSEEN_WAIT_MS, ledHere, newTrigger, workedUntilMs } from "./trigger";
import { AFTER_INPUT_MS, type Wait, begin, interrupt, progress, settle, wait } from "./wait";

export interface WatchOptions extends RouteOptions {
  /** The core is looked up for each wait, so the order of the tags is free. */
  _core(): Pick<Rumline, "start"> | undefined;
  _skipsRoutes?: boolean;
  /** Without it, no interactions are reported. */
  _interactionNamer?: false | ((trigger: Trigger) => Wait["_name"]);
}

/** An `input` event this soon after a key or a click is the same input. */
const SAME_INPUT_MS = 50;

const ignoredAddresses = (pattern?: string): RegExp => {
  const beacons = "/beacon$";
  const ignored = pattern && guard((): RegExp => RegExp(pattern) && RegExp(`${beacons}|${pattern}`))();
  if (pattern && !ignored) console.error("rumline: ignore is not a regular expression: " + pattern);
  return ignored || RegExp(beacons);
};

/** Takes over from any other of our scripts that watches this page. */
export const watch = (options: WatchOptions): void => {
  const routes: Routes = { rename: (name) => wait?._kind == "route" && wait._measurement?.rename(name) };
  /** The input that a route change would start from, until one takes it. */
  let input: Trigger | undefined;
  /** The user's last input, if it came while they were waiting for something else. */
  let waiting: Trigger | undefined;
  let lastInputMs = -Infinity;

  const start = (trigger: Trigger, given: WaitStart): WaitMeasurement | undefined =>
    shared().routes == routes ? options._core()?.start("", { startTime: trigger._startMs, ...given }) : undefined;

  /** Gives the wait a new measurement, from its trigger. */
  const measure = (): void => {
    const current = wait!;
    const isInteraction = current._kind == "interaction";
    current._measurement?.discard?.();
    current._name = isInteraction && options._interactionNamer ? current._name || options._interactionNamer(current._trigger) : undefined;
    current._measurement =
      current._name || (!isInteraction && !options._skipsRoutes)
        ? // A measurement that was left open when the page was hidden can ask during a later wait.
          start(current._trigger, { isInteraction, settle: () => current == wait && settle() })
        : undefined;
  };

  const beginInteraction = (trigger: Trigger): void => {
    if (options._interactionNamer || !options._skipsRoutes) {
      begin({ _kind: "interaction", _trigger: trigger });
      measure();
    }
  };

  /** A run of keys in one field, with the Enter that ends it, is one interaction. It runs from the last of them. */
  const continuesTyping = (next: Trigger, type: string): boolean =>
    wait?._kind == "interaction" &&
    /key|input/.test(type) &&
    !!wait._trigger._isTyping &&
    wait._trigger._control == next._control &&
    (next._startMs - wait._trigger._startMs < UNSEEN_WAIT_MS || !!progress()?._isLoading);

  const isAnswered = (found = progress()): unknown => found?._endMs && !found._isLoading;

  const onInput = (event: UIEvent): void => {
    const { type } = event;
    const isClick = type == "click";
    // A router that acts as the button goes down has taken this click already.
    if (isClick && event.detail && !input) return;
    // A key can cause an edit or a click, and a click on a label another on its field.
    if ((type == "input" || (isClick && !event.detail && event.isTrusted)) && event.timeStamp - lastInputMs < SAME_INPUT_MS) return;
    const next = newTrigger(event as never);
    lastInputMs = next._startMs;

    const awaitsLink = input?._linkRoute && nowMs() < workedUntilMs(input, requests) + AFTER_INPUT_MS;
    const followsInput = wait?._kind == "interaction" && wait._trigger == input;
    // A user who waits for a link may click it again, or beside it.
    if (awaitsLink && followsInput && (!next._control || next._linkRoute == input!._linkRoute) && !isAnswered()) return;

    if (continuesTyping(next, type)) {
      wait!._trigger = next;
      wait!._addressedMs = 0;
      changed();
      measure();
      input = next;
      return;
    }
    interrupt(next._control || wait?._kind == "interaction");
    // A key that is pressed while a router loads does not take the place of the click.
    if (!next._isTyping || !(awaitsLink || (followsInput && wait))) input = next;
    if (type == "mousedown") return;
    if (wait) waiting = next;
    else beginInteraction(next);
  };

  /** An input that came during another wait turns out to start one of its own. */
  const takeWaitingInput = (): void => {
    const trigger = waiting;
    if (trigger?._control && trigger._handledMs == Infinity) {
      waiting = undefined;
      if (!wait || wait._kind == "interaction") beginInteraction(trigger);
      // What the page draws next may be the answer to either.
      else if (options._interactionNamer && !trigger._linkRoute && trigger != wait._trigger) start(trigger, { settle() {} })?.drop?.();
    }
  };

  const onRequest = (request: PageRequest): boolean => {
    if (!request._isBackground) takeWaitingInput();
    return nowMs() > lastInputMs + UNSEEN_WAIT_MS;
  };

  const onQuery = (how?: string): void => {
    takeWaitingInput();
    // The back button is an input too.
    if (how == "traverse" && !(wait && ledHere(wait._trigger, requests))) beginInteraction(newTrigger());
    if (wait?._kind == "interaction" && ledHere(wait._trigger, requests)) wait._addressedMs = changed();
  };

  const onRoute = (how?: string): void => {
    const isReplaced = how == "replace";
    const cause = [input, wait?._kind == "interaction" && wait._trigger].find((trigger) => trigger && ledHere(trigger, requests));
    input = waiting = undefined;
    if (wait?._kind == "load" && !cause && how != "traverse") {
      const found = progress()!;
      // An app that moves on before it has shown anything is still loading.
      if (found._isLoading || !found._isSubstantial) return wait._measurement!.rename();
    }
    if (!isReplaced && wait?._kind != "interaction") interrupt();
    if (cause) {
      if (cause != wait?._trigger) begin({ _kind: "interaction", _trigger: cause });
    } else if (isReplaced) {
      // A redirect, or else an app that tidies its address.
      if (wait?._kind != "route") return;
    } else if (wait?._kind != "route" || nowMs() > workedUntilMs(wait._trigger, requests)) {
      // Not a redirect either, which would follow an answer to the route change that is still loading.
      begin({ _kind: "interaction", _trigger: newTrigger() });
    }
    // A style can show another view by the address alone.
    wait!._addressedMs = changed();
    wait!._address = location.href;
    if (wait!._kind == "route") wait!._measurement?.rename();
    else {
      wait!._kind = "route";
      measure();
    }
  };

  shared().routes = routes;
  prepareObserving();
  watchRequests(ignoredAddresses(options.ignore), onRequest);
  watchAddress(onRoute, onQuery);
  for (const type of ["mousedown", "click", "keydown", "input"] as const) listen(type, onInput as never);
  for (const type of ["wheel", "touchmove"] as const) listen(type, () => interrupt());
  for (const type of ["error", "unhandledrejection"] as const) {
    listen(type, (event) => {
      // An image that fails sends its error this way too, and a ResizeObserver a mere warning.
      if (wait && event.target == self && !/^ResizeObserver/.test((event as ErrorEvent).message)) wait._thrownMs = changed();
    });
  }
  const onReaction = guard(() => wait && (wait._reactedMs = changed()));
  onNavigation("navigate", (event) => event.destination!.sameDocument || onReaction());
  const originalAlert = alert;
  self.alert = (...args) => (onReaction(), originalAlert(...args));
};
