// GraphQL sends every operation to one address, so only the operation's name tells two apart.
const DEFINITION = /^\s*(?:query|mutation) (\w+) ?[({]/m;

/** Of a batch, the first. Variables are never read. Throws if the body is not the JSON that it seems to be. */
export const operationOf = (url: URL, body?: unknown): string | undefined => {
  const sent = (
    /"(query|operationName)"/.test(body as string)
      ? [JSON.parse(body as string)].flat()[0]
      : Object.fromEntries(url.searchParams)
  ) as Record<string, string>;
  return /^[a-z]\w{0,63}$/i.exec(sent.operationName || DEFINITION.exec(sent.query!)?.[1] || "")?.[0];
};
