// The path under which a request or a file is reported. It must be the same in every release and for every user.
import { pathName } from "../names";
import type { Activity } from "./activity";

/** A file's name and its bundler's hash: eight characters of base64 that are not a word, or more that have a digit. */
const HASHED =
  /^(.*\/)([\w.-]+[.-])?((?![A-Z]?[a-z-]+\.)[\w-]{8}|(?=[a-z]*\d)[\da-z]{9,})((?:\.chunk|\.min)?\.(?:m?js|css))$/;

export const targetPath = (activity: Pick<Activity, "name" | "_operation">): string => {
  const path = new URL(activity.name).pathname;
  const [, folder, stem, hash, extension] = HASHED.exec(path) || [];
  // A chunk with no other name keeps a little of its hash, so that it can be told from the others.
  if (hash) return pathName(folder) + (stem ? stem + ":id" : "chunk~" + hash.slice(0, 4)) + extension!;
  return pathName(path) + (activity._operation ? ":" + activity._operation : "");
};
