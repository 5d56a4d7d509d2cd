"""What users waited for, and the slow events, in `rumline report`."""

from collections.abc import Iterator

from rumline_aggregator.api.answers.attribution import AttributionAnswer, OpportunityAnswer, TargetAnswer
from rumline_aggregator.api.answers.events import SlowAnswer
from rumline_aggregator.api.answers.vitals import ElementAnswer
from rumline_core.model.dimensions import OTHER
from rumline_core.reports.model import Block, Column, Link, Table, Text
from rumline_core.reports.numbers import MISSING, milliseconds, moment, number

_SHOWN_CAUSES = 5


def target_label(target: TargetAnswer | OpportunityAnswer | ElementAnswer) -> str:
    if target.type == OTHER:
        return OTHER
    return f"{target.target} ({target.type}{', third party' if target.third_party else ''})"


def target_blocks(attribution: AttributionAnswer | None) -> Iterator[Block]:
    if not attribution or not attribution.targets:
        return
    about = "≈" if attribution.sampled else ""
    rows = [
        [
            target_label(target),
            target.stage or MISSING,
            about + number(target.count) + ("*" if about and target.small_sample else ""),
            number(target.mean_ms),
            about + number((target.total_ms or 0) / 1000, 1),
        ]
        for target in attribution.targets
    ]
    numbers = (Column(title, numeric=True) for title in ("Events", "Mean ms", "In all, s"))
    yield Table([Column("Waited for"), Column("Stage"), *numbers], rows)


def slow_blocks(slow: SlowAnswer | None) -> Iterator[Block]:
    if not slow or not slow.count:
        return
    about = "about " if slow.count_interval else ""
    headline = f"Slow events, over {slow.slow_ms:,} ms: {about}{slow.count:,}."
    if not slow.examined:
        yield Text(f"{headline} Their causes are unknown, because their raw events have expired.")
        return
    sample = "" if slow.examined == slow.count else f" of the latest {slow.examined:,}"
    yield Text(f"{headline} Main causes{sample}:")
    for cause in slow.causes[:_SHOWN_CAUSES]:
        yield Text(f"  {cause.count:>5,}  {cause.name}: {cause.stage or 'no stages were sent'}")
    if rest := sum(cause.count for cause in slow.causes[_SHOWN_CAUSES:]):
        yield Text(f"  {rest:>5,}  other names or causes")
    yield Text("The latest:")
    for event in slow.events:
        why = f", {event.cause} {milliseconds(event.cause_ms)}" if event.cause else ""
        target = f", waited for {event.attribution[0].target}" if event.attribution else ""
        yield Text(f"  {moment(event.time)}  {event.name} {milliseconds(event.total_ms)}{why}{target}")
        if event.trace_url:
            yield Link("    Trace", event.trace_url)
        elif event.trace:
            yield Text(f"    Trace: {event.trace}")
