import { guard } from "./guard";

/** A number, an address, a UUID or hash, or a long token that is not made of words. */
const ID = /^\d+$|@|%40|^(?=.*\d)([\da-f-]{8,}|[\w-]*[a-z\d]{16}[\w-]*)$/i;

/** Half a surrogate pair is not valid in UTF-8, and would cost the whole beacon. */
export const text = (value: unknown): string => String(value).replace(/\p{Cs}/gu, "\ufffd");

/** The path as a name: ids in it would make every message or order a name of its own. */
export const pathName = (): string =>
  location.pathname.replace(/[^/]+/g, (segment) => {
    // What follows a semicolon is a parameter, often a session id.
    segment = segment.split(";")[0]!;
    return ID.test(segment) ? ":id" : guard(decodeURI)(segment) || segment;
  });
