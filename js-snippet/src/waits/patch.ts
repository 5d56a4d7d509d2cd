import { guard } from "../guard";

type Method = (this: unknown, ...args: unknown[]) => unknown;
type After = (result: never, self: never, ...args: never[]) => unknown;

/**
 * Hands each call of a browser's method to `after`, which may replace its result. The method itself
 * runs unguarded, so that the page keeps its errors and its Zone.js zone.
 */
export const patch = <Host>(host: Host, name: keyof Host, after: After): void => {
  const original = host[name] as Method;
  (host[name] as Method) = function (...args) {
    const result = original.apply(this, args);
    return guard(after)(result as never, this as never, ...(args as never[])) || result;
  };
};
