// The name of the control in an interaction. It must be the same for every user, and tell nothing of any.
import { text } from "../names";

const MAX_LENGTH = 40;

/**
 * Up to three words in lower or camel case, with no digit. `shown` gives the page's text: two words of it
 * in a row may be a person's name or a title.
 */
export const isStable = (value: string, shown: () => string): boolean => {
  const words = value.split(/[-_.]|(?=[A-Z])/);
  return (
    value.length < MAX_LENGTH &&
    words.length < 4 &&
    words.every((word) => /^[a-z]{1,16}$/i.test(word)) &&
    !/^[A-Z]|[-_.][A-Z]/.test(value) &&
    !words.some((word, index) => index && RegExp(words[index - 1]! + "\\W?" + word, "i").test(shown()))
  );
};

/** Nothing if the control has no stable attribute. */
export const controlName = (control: Element): string | undefined => {
  const given = control.closest("[data-rumline-name]")?.getAttribute("data-rumline-name");
  if (given) return text(given);
  // Each row of a list has its own ids, made from what it shows.
  const attributes = control.closest("tr,li") ? ["data-testid"] : ["data-testid", "id", "name"];
  for (const attribute of attributes) {
    const value = control.getAttribute(attribute);
    if (value && isStable(value, () => document.body.textContent)) {
      return attribute == "id" ? "#" + value : `[${attribute}=${value}]`;
    }
  }
};
