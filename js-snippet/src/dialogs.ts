import { interruptions } from "./visibility";

type Dialogs = Record<string, (...args: unknown[]) => unknown>;

/** A dialog stops the page for as long as the user takes over it, and no event or entry tells of it. */
export const watchDialogs = (): void => {
  for (const name of ["alert", "confirm", "prompt", "print"]) {
    const original = (window as unknown as Dialogs)[name]!;
    (window as unknown as Dialogs)[name] = (...args) => {
      const openedMs = performance.now();
      const result = original(...args);
      interruptions.push({ _fromMs: openedMs, _toMs: performance.now(), _dialog: name });
      return result;
    };
  }
};
