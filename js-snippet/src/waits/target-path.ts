// The path under which a request or a file is reported. It must be the same in every release and for every user.
import { pathName } from "../names";

/** Bundlers' hashes: eight characters of base64, or eight and more in one case with a digit. */
const HASH = /(^|[.-])((?=[\w-]{0,7}[A-Z\d])[\w-]{8}|(?=[a-z]*\d)[\da-z]{8,})(?=(\.(min|chunk|bundle))?\.(m?js|css)$)/;
/** Eight characters that are words, as in `MainMenu` or `es2015-x`, more likely than chance. */
const WORDS = /^([A-Z]?[a-z]{3,}[\d-]?)+$/;

const fileName = (file: string): string | undefined => {
  const found = HASH.exec(file);
  if (found && !WORDS.test(found[2]!) && !/@|%40/.test(file)) {
    // A chunk with no other name keeps a little of its hash, so that it can be told from the others.
    return file.replace(HASH, found[1] ? "$1:id" : "chunk~" + found[2]!.slice(0, 4));
  }
};

export const targetPath = (address: string, operation?: string): string => {
  const path = new URL(address).pathname;
  const fileAt = path.lastIndexOf("/") + 1;
  const file = fileName(path.slice(fileAt));
  return (file ? pathName(path.slice(0, fileAt)) + file : pathName(path)) + (operation ? ":" + operation : "");
};
