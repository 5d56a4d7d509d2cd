import type { Marks, Outcome } from "./api";
import { callTime } from "./calls";
import { type Mark, jumpSeenAt } from "./clock";
import { type Stage, record } from "./event";
import { pathName, text } from "./names";
import { shared } from "./shared";

export const report = (name: string, marks: Marks, outcome: Outcome = "ok"): void => {
  const called = callTime();
  const mark = (key: string): Mark => ({
    _wallMs: marks[key]!,
    _pageMs: marks[key]! - called._wallMs + called._pageMs,
  });
  const stages: Stage[] = [];
  for (const key in marks) {
    const stage = key.slice(0, -6);
    if (key == stage + "-start") stages.push({ _name: text(stage), _from: mark(key), _to: mark(stage + "-end") });
  }
  // The app's marks have no second clock to be checked against, so any jump noticed since their
  // start counts against them.
  const clockInDoubt = marks.start < jumpSeenAt || marks.end < marks.start;
  shared().appStartMs = mark("start")._pageMs;
  record(
    { name: name || pathName(), kind: "transition", outcome },
    { _start: mark("start"), _end: mark("end"), _stages: stages },
    clockInDoubt && "clock",
  );
};
