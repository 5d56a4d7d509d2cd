// GraphQL sends every operation to one address, so only the operation's name tells two apart.
const NAME = /^[A-Za-z_]\w{0,63}$/;
const DEFINITION = /^\s*(?:query|mutation|subscription)\s+(\w+)\s*[({@]/m;
const MAX_BODY_LENGTH = 100000;

interface Operation {
  operationName?: unknown;
  query?: unknown;
}

/** Of a batch, the first. Variables are never read. Throws if the body is not the JSON that it seems to be. */
export const operationOf = (url: URL, body: unknown): string | undefined => {
  const sent =
    typeof body == "string" && body.length < MAX_BODY_LENGTH && /"(query|operationName)"/.test(body)
      ? [JSON.parse(body) as Operation | Operation[]].flat()[0]!
      : (Object.fromEntries(url.searchParams) as Operation);
  const name = sent.operationName || DEFINITION.exec(sent.query as string)?.[1];
  return typeof name == "string" ? NAME.exec(name)?.[0] : undefined;
};
