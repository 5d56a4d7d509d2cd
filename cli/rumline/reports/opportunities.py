"""What to fix first: the report of `rumline opportunities`, and its part in `rumline report`."""

from collections.abc import Iterator

from rumline.reports.attribution import target_label
from rumline.reports.selection import headline
from rumline_aggregator.api.answers.attribution import OpportunitiesAnswer
from rumline_aggregator.api.answers.vitals import VitalOpportunitiesAnswer
from rumline_core.model.vitals import DEVICE_TITLES, phase_title
from rumline_core.reports.model import Block, Column, Heading, Report, Table, Text, Tone
from rumline_core.reports.numbers import counted, milliseconds, number

_SENTENCES = 3
_VERDICTS: dict[bool | None, tuple[str, Tone]] = {
    True: ("passed", "good"),
    False: ("failed", "bad"),
    None: ("no verdict", "muted"),
}


def opportunities_report(
    answer: OpportunitiesAnswer, hosts: OpportunitiesAnswer | None, vitals: VitalOpportunitiesAnswer | None
) -> Report:
    blocks = [*sentence_blocks(answer), *_table("Target", answer)]
    if not answer.opportunities:
        blocks.append(
            Text("No event in this range names a request, script or resource. /rumline-auto.js sends them.")
        )
    if hosts:
        blocks += _table("Third party", hosts)
    listed = [*answer.opportunities, *(hosts.opportunities if hosts else ())]
    if any(found.upper_bound for found in listed):
        blocks.append(Text("≤ An upper bound: some senders did not say what ran beside the target."))
    if any(found.overlapped for found in listed):
        blocks.append(Text("† Other waits ran beside it. It would gain more if they go to that host too."))
    if any(found.small_sample for found in listed):
        blocks.append(Text("* Fewer than 100 events."))
    blocks += vital_opportunity_blocks(vitals)
    notes = dict.fromkeys([*answer.notes, *(vitals.notes if vitals else ())])
    return Report("Rumline opportunities", headline(answer), [*blocks, *map(Text, notes)])


def sentence_blocks(answer: OpportunitiesAnswer | None) -> Iterator[Block]:
    for found in answer.opportunities[:_SENTENCES] if answer else ():
        yield Text(found.text + (" That rests on fewer than 100 events." if found.small_sample else ""))


def vital_opportunity_blocks(answer: VitalOpportunitiesAnswer | None) -> Iterator[Block]:
    if not answer or not (answer.opportunities or any(verdict.vitals for verdict in answer.verdicts)):
        return
    yield Heading("Core Web Vitals")
    for verdict in answer.verdicts:
        word, tone = _VERDICTS[verdict.passed]
        failing = ", ".join(metric for metric, figures in verdict.vitals.items() if figures.rating != "good")
        yield Text(
            f"{DEVICE_TITLES[verdict.device].capitalize()}: {word}{failing and f' on {failing}'}", tone
        )
    for found in answer.opportunities:
        sentences = [found.text, f"Not good: {found.not_good:,} of {counted(found.figures.count, 'sample')}."]
        if found.targets:
            sentences.append(f"They name {' and '.join(map(target_label, found.targets))}.")
        if found.phase:
            sentences.append(
                f"Their longest phase is {phase_title(found.phase)}, {milliseconds(found.phase_ms)}."
            )
        yield Text(" ".join([*sentences, *filter(None, [found.advice])]))
    if answer.more:
        yield Text(f"And {answer.more:,} more, each with fewer bad samples or no part in a verdict.", "muted")


def _table(heading: str, answer: OpportunitiesAnswer) -> Iterator[Block]:
    about = "≈" if answer.sampled else ""
    rows = [
        [
            target_label(found),
            ("≤" if found.upper_bound else "")
            + f"{found.apdex_gain:.3f}"
            + ("†" if found.overlapped else "")
            + ("*" if found.small_sample else ""),
            f"{found.low:.3f} to {found.high:.3f}",
            number(found.saved_ms),
            about + number(found.events),
            about + number(found.helped_visitors),
            ", ".join(found.names[:2]),
        ]
        for found in answer.opportunities
    ]
    titles = ("APDEX gain", "95% interval", "Saves ms", "Events", "Visitors helped")
    if rows:
        yield Table(
            [Column(heading), *(Column(title, numeric=True) for title in titles), Column("Pages")], rows
        )
    if answer.more:
        yield Text(f"And {answer.more:,} more, which would gain less. --limit lists them.", "muted")
