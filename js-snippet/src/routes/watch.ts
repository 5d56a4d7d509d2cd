// The single-page add-on: times each route change from the user's input to the frame that shows its content.
import type { RouteOptions, Rumline } from "../api";
import { listen } from "../guard";
import { watchAddress } from "./address";
import { begin, interrupt, measurement, routed, threw, trigger } from "./change";
import { nowMs } from "./frames";
import { prepareObserving } from "./mutations";
import { watchRequests } from "./requests";
import { type Trigger, ledHere, newTrigger, workedUntilMs } from "./start";

/** The snippet is looked up at each route change, so the order of the tags is free. */
export const watch = (host: { rumline?: Pick<Rumline, "start"> }, options: RouteOptions): void => {
  /** The user's last input, until a route change takes it. */
  let input: Trigger | undefined;

  prepareObserving();
  watchRequests(RegExp("/beacon$|" + (options.ignore || "^$")));

  for (const type of ["mousedown", "click", "keydown"] as const) {
    listen(type, (event: UIEvent) => {
      // A router that acts as the button goes down has taken this click already.
      if (type == "click" && event.detail && !input) return;
      const next = newTrigger(event as MouseEvent);
      // A user who waits for a link may click it again, or beside it.
      if (!measurement && trigger?.linkRoute && (!next.onControl || next.linkRoute == trigger.linkRoute)) return;
      input = next;
      interrupt(input.onControl);
      // A router may draw before it changes the address. Typing is not worth watching for that.
      if (!measurement && type == "click") begin(input);
    });
  }
  for (const type of ["wheel", "touchmove"] as const) listen(type, () => interrupt());
  // An image that fails sends its error this way too.
  for (const type of ["error", "unhandledrejection"] as const) listen(type, (event) => event.target == self && threw());

  watchAddress((replaced) => {
    if (!replaced) interrupt();
    if (input && ledHere(input)) {
      if (input != trigger) begin(input);
    } else if (replaced) {
      // A redirect, or else an app that tidies its address as it starts.
      if (!measurement) return;
    } else if (!measurement || nowMs() > workedUntilMs(trigger!)) {
      // Not a redirect either, which would follow an answer to the route change that is still loading.
      begin(newTrigger());
    }
    input = undefined;
    routed(host.rumline);
  });
};
