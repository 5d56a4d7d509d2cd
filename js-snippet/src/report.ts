import type { Marks, Outcome } from "./api";
import { callTime } from "./calls";
import { type Mark, jumpSeenAt } from "./clock";
import { type Span, record } from "./event";
import { pathName, text } from "./names";

export const report = (name: string, marks: Marks, outcome: Outcome = "ok"): void => {
  const [wallMs, pageMs] = callTime();
  const mark = (key: string): Mark => [marks[key]!, marks[key]! - wallMs + pageMs];
  const spans: Span[] = [];
  for (const key in marks) {
    const stage = key.slice(0, -6);
    if (key == stage + "-start") spans.push([text(stage), mark(key), mark(stage + "-end")]);
  }
  // The app's marks have no second clock to be checked against, so any jump noticed since their
  // start counts against them.
  const clockInDoubt = marks.start < jumpSeenAt || marks.end < marks.start;
  record({ name: name || pathName(), kind: "transition", outcome }, [mark("start"), mark("end"), spans], clockInDoubt && "clock");
};
