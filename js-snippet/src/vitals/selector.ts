import { isAuthored, repeatsText } from "../identifiers";

const MAX_LENGTH = 99;

/** A short CSS selector, such as `#main>img.hero`. It goes up to the nearest id, and holds no text from the page. */
export const selectorOf = (node?: Node | null): string | undefined => {
  let selector: string | undefined;
  for (let element = node instanceof Element ? node : node?.parentElement; element; element = element.parentElement) {
    // Not `element.id`, which on a form is its field of that name.
    const id = element.getAttribute("id");
    const identified = id && isAuthored(id) && !repeatsText(id, element);
    const step = identified ? "#" + id : [element.localName, ...[...element.classList].filter(isAuthored).sort()].join(".");
    const longer = selector ? `${step}>${selector}` : step;
    if (longer.length > MAX_LENGTH) return selector || element.localName;
    selector = longer;
    if (identified) break;
  }
  return selector;
};
