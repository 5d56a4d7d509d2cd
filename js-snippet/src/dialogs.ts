import { TOLERANCE_MS } from "./clock";

type Dialogs = Record<string, (...args: unknown[]) => unknown>;

const periods: [fromMs: number, toMs: number][] = [];

export const overlapsDialog = (fromMs: number, toMs: number): boolean =>
  periods.some((period) => period[0] < toMs && period[1] > fromMs);

/** A dialog stops the page for as long as the user takes over it, and no event or entry tells of it. */
export const watchDialogs = (): void => {
  for (const name of ["alert", "confirm", "prompt", "print"]) {
    const original = (self as unknown as Dialogs)[name]!;
    (self as unknown as Dialogs)[name] = (...args) => {
      const openedMs = performance.now();
      const result = original(...args);
      // One that the browser suppresses returns at once.
      if (performance.now() > openedMs + TOLERANCE_MS) periods.push([openedMs, performance.now()]);
      return result;
    };
  }
};
