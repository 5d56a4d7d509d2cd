interface Zone {
  root: { run<Result>(action: () => Result): Result };
}

/**
 * Wraps everything that the page or the browser calls: monitoring must never break its host. Under
 * Zone.js the action runs in the root zone, or Angular would check its views after each of our timers
 * and listeners, and wait for them before it counts as stable.
 */
export const guard =
  <Args extends unknown[], Result>(action: (...args: Args) => Result) =>
  (...args: Args): Result | undefined => {
    try {
      const root = (window as { Zone?: Partial<Zone> }).Zone?.root;
      return root ? root.run(() => action(...args)) : action(...args);
    } catch {
      // The caller sees no result.
    }
  };

/** Listens in the capture phase on the window, ahead of any handler that stops the event. */
export const listen = <Type extends keyof WindowEventMap>(
  type: Type | "visibilitychange" | "prerenderingchange",
  action: (event: WindowEventMap[Type]) => unknown,
): void => addEventListener(type as Type, guard(action), true);
