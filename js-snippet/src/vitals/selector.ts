const MAX_LENGTH = 99;

const wordsOf = (name: string): string[] => name.replace(/([a-z])([A-Z])/g, "$1-$2").toLowerCase().split(/[-_]+/);

/** Whether a programmer wrote this id or class, as in `hero` or `col-6`. One that is made from data may name a person. */
const isAuthored = (name: string): boolean => {
  const words = wordsOf(name);
  return words.length < 5 && words.every((word) => /^[a-z]{0,14}\d{0,2}$/.test(word));
};

/** Whether an id repeats the element's words, as that of a heading or of a person's row does. */
const repeatsText = (id: string, element: Element): boolean =>
  wordsOf(id).some(
    (word, at, words) =>
      at && `${element.ariaLabel} ${element.textContent}`.slice(0, 500).toLowerCase().includes(`${words[at - 1]} ${word}`),
  );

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
