import { replaying } from "./calls";
import { guard } from "./guard";

/** A number, an address, a UUID or hash, or a long token that is not made of words. */
const ID = /^\d+$|@|%40|^(?=.*\d)([\da-f-]{8,}|[\w-]*[a-z\d]{16}[\w-]*)$/i;

/** Half a surrogate pair is not valid in UTF-8, and would cost the whole beacon. */
export const text = (value: unknown): string => String(value).replace(/\p{Cs}/gu, "\ufffd");

/** The path as a name: ids in it would make every message or order a name of its own. */
export const pathName = (path = replaying?.[6] || location.pathname): string =>
  path
    // What follows a semicolon is a parameter, often a session id.
    .replace(/;[^/]*/g, "")
    .replace(/[^/]+/g, (segment) => (ID.test(segment) ? ":id" : guard(decodeURI)(segment) || segment));
