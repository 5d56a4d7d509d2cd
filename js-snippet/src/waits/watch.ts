// Turns the user's inputs and the page's addresses into waits.
import type { RouteOptions, Routes, Rumline } from "../api";
import { guard, listen } from "../guard";
import { shared } from "../shared";
import type { WaitMeasurement, WaitStart } from "../wait-api";
import type { Activity } from "./activity";
import { onNavigation, routeOf, watchAddress } from "./address";
import { nowMs } from "./frames";
import { changed, prepareObserving } from "./mutations";
import { downloads, watchNetwork } from "./network";
import { Kind } from "./progress";
import { type Trigger, UNSEEN_WAIT_MS, newTrigger, workedUntilMs } from "./trigger";
import { AFTER_CLICK_MS, type Wait, begin, finish, interrupt, progress, wait } from "./wait";

export interface WatchOptions extends RouteOptions {
  routes?: string;
  name?: string;
  /** The core is looked up for each wait, so the order of the tags is free. */
  _core(): Pick<Rumline, "start"> | undefined;
  /** Without it, no interactions are reported. */
  _interactionNamer?: false | ((control?: Element) => Wait["_name"]);
}

const BEACONS = "/beacon$";

/** Whether the address that has just changed is this input's doing. A link to it holds through any wait. */
const ledHere = (input: Trigger): boolean =>
  input._linkRoute == routeOf(location) ||
  nowMs() < workedUntilMs(input, downloads) + (input._control ? UNSEEN_WAIT_MS : 0);

/** The trigger of the interaction that is being watched, if any. */
const watchedInput = (): Trigger | undefined => (wait?._kind == Kind.Interaction ? wait._trigger : undefined);

/** Takes over from any other of our scripts that watches this page. */
export const watch = (options: WatchOptions): void => {
  const routes: Routes = { rename: (name) => wait?._kind == Kind.Route && wait._measurement?.rename(name) };
  /** The input that a route change would start from, until one takes it. */
  let input: Trigger | undefined;
  /** The user's last input, if it came while they were waiting for something else. */
  let overlapping: Trigger | undefined;
  let lastInputMs = -Infinity;

  const start = (trigger: Trigger, isInteraction: boolean, settle: () => void): WaitMeasurement | undefined =>
    shared().routes == routes
      ? options._core()?.start("", { startTime: trigger._startMs, isInteraction, settle } as WaitStart)
      : undefined;

  /** Gives the wait a new measurement, from its trigger. */
  const measure = (): void => {
    const current = wait!;
    const isInteraction = current._kind == Kind.Interaction;
    current._measurement?.discard?.();
    current._name =
      isInteraction &&
      options._interactionNamer &&
      (current._name || options._interactionNamer(current._trigger._control));
    current._measurement = (isInteraction ? current._name : options.routes != "off")
      ? // A measurement that was left open when the page was hidden can ask during a later wait.
        start(current._trigger, isInteraction, () => current == wait && finish(undefined, true))
      : undefined;
  };

  /** Any input is an interaction until the path changes. */
  const beginInteraction = (trigger: Trigger): void => {
    begin({ _kind: Kind.Interaction, _trigger: trigger });
    measure();
  };

  const onInput = (event: UIEvent): void => {
    const { type, detail } = event;
    // A router that acts as the button goes down has taken this click already. And a key causes an edit or a click.
    if (
      type == "click" && detail ? !input : /click|input/.test(type) && event.isTrusted && input?._handledMs == Infinity
    )
      return;
    const next = newTrigger(event as never);
    const watched = watchedInput();
    const found = progress();
    const awaitsLink =
      input?._linkRoute && !found?._endMs && nowMs() < workedUntilMs(input, downloads) + AFTER_CLICK_MS;
    const awaitsInput = watched && (found?._isLoading || awaitsLink);
    const isSameControl = watched && watched._control == next._control;
    lastInputMs = next._startMs;

    // A run of keys in one field, with the Enter that ends it, is one interaction. It runs from the last of them.
    if (
      isSameControl &&
      watched._isTyping &&
      /key|input/.test(type) &&
      (awaitsInput || lastInputMs < watched._startMs + UNSEEN_WAIT_MS)
    ) {
      wait!._trigger = input = next;
      wait!._addressedMs = 0;
      changed();
      measure();
    } else if (!awaitsInput || (next._control && !isSameControl)) {
      // A waiting user's second click ends nothing, and neither does an app that clicks a tab while it draws.
      if (!found || event.isTrusted || next._linkRoute || type != "click") interrupt(next._control || watched);
      // A key that is pressed while a router loads does not take the place of the click.
      if (!(next._isTyping && (awaitsInput || awaitsLink))) input = next;
      if (type != "mousedown") {
        if (wait) overlapping = next;
        else beginInteraction(next);
      }
    }
  };

  /** An input that came during another wait turns out to start one of its own. */
  const takeOverlapping = (): void => {
    const trigger = overlapping;
    overlapping = undefined;
    if (trigger?._control && trigger._handledMs == Infinity && !trigger._linkRoute && options._interactionNamer) {
      if (watchedInput()) beginInteraction(trigger);
      // What the page draws next may be the answer to either.
      else start(trigger, true, () => {})?.drop?.();
    }
  };

  const onRequest = (request: Activity): boolean => {
    if (!request._isBackground) takeOverlapping();
    return wait?._kind != Kind.Route && nowMs() > lastInputMs + UNSEEN_WAIT_MS;
  };

  const onQuery = (): void => {
    takeOverlapping();
    if (watchedInput() && ledHere(wait!._trigger)) wait!._addressedMs = changed();
  };

  const onRoute = (isReplaced?: boolean): void => {
    const cause = [input, watchedInput()].find((trigger) => trigger && ledHere(trigger));
    input = overlapping = undefined;
    // An app that moves on by itself before it has shown anything is still loading.
    if (wait?._kind == Kind.Load && !cause && !progress()?._isSubstantial)
      return wait._measurement!.rename(options.name);
    if (!isReplaced && !watchedInput()) interrupt();
    if (cause) {
      if (cause != wait?._trigger) beginInteraction(cause);
    } else if (isReplaced) {
      // A redirect, or else an app that tidies its address.
      if (wait?._kind != Kind.Route) return;
    } else if (wait?._kind != Kind.Route || nowMs() > workedUntilMs(wait._trigger, downloads)) {
      // Not a redirect either, which would follow an answer to the route change that is still loading.
      beginInteraction(newTrigger());
    }
    // A style can show another view by the address alone.
    wait!._addressedMs = changed();
    if (wait!._kind == Kind.Route) wait!._measurement?.rename();
    else {
      wait!._kind = Kind.Route;
      measure();
    }
  };

  const ignored = guard(RegExp)(`${BEACONS}|${options.ignore || BEACONS}`);
  if (!ignored) console.error("rumline: invalid data-ignore");
  shared().routes = routes;
  prepareObserving();
  watchNetwork(ignored || RegExp(BEACONS), onRequest);
  watchAddress(onRoute, onQuery);
  for (const type of ["mousedown", "click", "keydown", "input"] as const) listen(type, onInput as never);
  for (const type of ["wheel", "touchmove"] as const) listen(type, () => interrupt());
  // An image that fails sends its error this way too.
  for (const type of ["error", "unhandledrejection"] as const) {
    listen(type, (event) => wait && event.target == window && (wait._thrownMs = changed()));
  }
  const onReaction = guard(() => wait && (wait._reactedMs = changed()));
  onNavigation("navigate", (event) => event.destination!.sameDocument || onReaction());
  const originalAlert = alert;
  window.alert = (...args) => (onReaction(), originalAlert(...args));
};
