/** The tag that is running. A `type="module"` tag is not told which it is, and is found by its file's name. */
export const ownScript = (file: string): HTMLScriptElement | null =>
  (document.currentScript as HTMLScriptElement | null) || document.querySelector(`[src*="${file}"]`);

export const parseQuery = (query?: string): Record<string, string> => Object.fromEntries(new URLSearchParams(query));

/** A tag's `data-` attributes, over the query of its address: some tag managers strip attributes. */
export const scriptOptions = (script: HTMLScriptElement | null): Record<string, string | undefined> => ({
  ...parseQuery(script?.src.split("?")[1]),
  ...script?.dataset,
});
