// An interaction's name: the page's, and then the control's. It is the same for every user, and tells nothing of any.
import { pathName } from "../names";
import { isAuthored, repeatsText } from "../identifiers";
import type { Activity } from "./activity";
import { targetPath } from "./target-path";

const controlName = (control: Element): string | null | undefined => {
  const given = control.closest("[data-rumline-name]")?.getAttribute("data-rumline-name");
  // Each row of a list has ids of its own, made from what it shows.
  if (given || control.closest("tr,li")) return given;
  for (const attribute of ["data-testid", "id", "name"]) {
    const value = control.getAttribute(attribute);
    // With a digit it may be a record's, and with a capital a person's.
    if (value && isAuthored(value) && !/\d|\b[A-Z]/.test(value) && !repeatsText(value, document.body)) {
      return attribute == "id" ? "#" + value : `[${attribute}=${value}]`;
    }
  }
};

/**
 * The page and the control are read at the input, since the answer may remove them. A control with no stable
 * attribute goes by its first request: by the slowest, it would change its name when it slows down.
 */
export const interactionNamer = (control?: Element): ((made: Activity[]) => string) => {
  const page = pathName();
  const name = control && controlName(control);
  return (made) => {
    const request = made.find((download) => download._kind == "request") || made[0];
    return `${page} > ${name || (request ? `${request._method || "GET"} ${targetPath(request)}` : "?")}`;
  };
};
