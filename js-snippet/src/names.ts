// The collector applies the same rule (core/rumline_core/routes.py), and both follow tests/collector/names/cases.tsv.
import { replaying } from "./calls";
import { guard } from "./guard";

/** A key=value, a number, a date or UUID, or a long number or hash among other text. */
const ID =
  /^[^ ]*(=|%3[dD])|^\d+$|^\d{5}|\d{5}$|\d{6}|^(?=.*\d)[\da-fA-F-]{8,}$|\b(?=[a-zA-F]*\d)([\da-z]{16}|[\da-fA-F]{8,}\b)/;

/** Random text changes between letters, capitals and digits more often than words do, and has few syllables. */
const isToken = (stem: string): boolean => {
  const count = (pattern: RegExp): number => stem.split(pattern).length - 1;
  const changes = count(/[a-z](?=[A-Z\d])|\d(?=[A-Za-z])|[A-Z](?=\d)/);
  const rarities = count(/[jkqvwxzJKQVWXZ]|[A-Z][^a-z]/);
  const syllables = count(/[aeiouAEIOU][cdlmnrstCDLMNRST]|\W|[aeio][a-z]/);
  return changes > 1 && 2 * changes + rarities - syllables > 5 && /^(?=.*([A-Z].*[A-Z]|\w{9}))[!-~]{11,}$/.test(stem);
};

const segmentName = (segment: string): string => {
  // Escapes of escapes are undone too, or the collector would decode the name once more.
  segment = guard(decodeURI)(segment.replace(/%(25)+(?=[\da-f]{2})/gi, "%")) || segment;
  // A bundle's name tells which script it is, and only its hash is an id.
  const [, bundle = "", stem, extension = ""] = /^([a-z]+[.-](?=.*\.(?:js|css)$))?(.*?)(\.[a-z]{2,4})?$/s.exec(
    segment,
  )!;
  if (/@|%40/.test(segment)) return ":id";
  return ID.test(stem!) || isToken(stem!) ? bundle + ":id" + extension : segment;
};

/** Half a surrogate pair is not valid in UTF-8, and would cost the whole beacon. */
export const text = (value: unknown): string => String(value).replace(/\p{Cs}/gu, "\ufffd");

/** A path and its fragment as a name: ids in it would make every message or order a name of its own. */
export const pathName = (path = replaying?._path || location.pathname + location.hash): string =>
  path
    // A fragment that starts with a slash is a hash router's path.
    .replace(/\/?#!?\//, "/")
    // What follows a semicolon is a parameter, often a session id.
    .replace(/[?#].*|;[^/?#]*/g, "")
    .replace(/[^/]+/g, segmentName);
