import type { Options } from "./api";
import { guard } from "./guard";
import { pathName } from "./names";
import { loadedName } from "./navigation";

/** The name of the page that was loaded. */
export const loadName = (): string => options.name || loadedName();

/** The name of the page that is showing. */
export const pageName = (): string => (pathName() == loadedName() ? loadName() : pathName());

export let options: Options;
export let sampled: boolean;
/** Tells which events come from one page view. It lives in memory only, so it cannot follow a user. */
export let visit: string | undefined;

export const randomId = (): string => crypto.getRandomValues(new Uint32Array(3)).join("");

/** Decides once for a whole page view, so that its load and its transitions describe the same users. */
export const beginPageView = (given: Options): void => {
  options = given;
  sampled = !(Math.random() >= given.sample!);
  visit = guard(randomId)();
};
