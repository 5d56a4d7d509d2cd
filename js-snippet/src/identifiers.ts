// Which ids and classes are safe to store.
const wordsOf = (name: string): string[] =>
  name
    .replace(/([a-z])([A-Z])/g, "$1-$2")
    .toLowerCase()
    .split(/[-_]+/);

/** Whether a programmer wrote this id or class, as in `hero` or `col-6`. One that is made from data may name a person. */
export const isAuthored = (name: string): boolean => {
  const words = wordsOf(name);
  return words.length < 5 && words.every((word) => /^[a-z]{0,14}\d{0,2}$/.test(word));
};

/** Whether an id repeats the element's words, as that of a heading or of a person's row does. */
export const repeatsText = (id: string, element: Element): boolean =>
  wordsOf(id).some(
    (word, at, words) =>
      at && `${element.ariaLabel} ${element.textContent}`.toLowerCase().includes(`${words[at - 1]} ${word}`),
  );
