/** Wraps everything that the page or the browser calls: monitoring must never break its host. */
export const guard =
  <Args extends unknown[], Result>(action: (...args: Args) => Result) =>
  (...args: Args): Result | undefined => {
    try {
      return action(...args);
    } catch {
      // The caller sees no result.
    }
  };

/** Listens in the capture phase on the window, ahead of any handler that stops the event. */
export const listen = <Type extends keyof WindowEventMap>(
  type: Type | "visibilitychange" | "prerenderingchange",
  action: (event: WindowEventMap[Type]) => unknown,
): void => addEventListener(type as Type, guard(action), true);
