// An interaction's name: the page's, and then the control's.
import { pathName } from "../names";
import { controlName } from "./control-name";
import type { Progress } from "./progress";
import { targetPath } from "./target-path";
import type { Trigger } from "./trigger";

/**
 * Its first request to the page's own site, if it made one. Which of several took longest must not decide, or an
 * interaction would change its name when it slows down. With no request, only the query changed.
 */
const requestName = ({ _made: made }: Progress): string => {
  const data = made.filter((request) => request._kind == "data");
  const request = data.find((request) => !request._isThirdParty) || data[0] || made[0];
  return request ? `${request._method || "GET"} ${targetPath(request.name, request._operation)}` : "?";
};

/** The page and the control are read at the input, since the answer may remove them. */
export const interactionNamer = ({ _control: control }: Trigger): ((found: Progress) => string) => {
  const page = pathName();
  const name = control && controlName(control);
  return (found) => `${page} > ${name || requestName(found)}`;
};
