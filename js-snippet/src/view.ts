import type { Options } from "./api";

export let options: Options;
export let sampled: boolean;

/** Decides once for a whole page view, so that its load and its transitions describe the same users. */
export const beginPageView = (given: Options): void => {
  options = given;
  sampled = !(Math.random() >= given.sample!);
};
