"""Comparing two releases of an app."""

import math
from collections.abc import Sequence
from dataclasses import replace

from rumline_aggregator.analysis.measures import MEASURES, TIME
from rumline_aggregator.compare.documents import Document, judgement_document
from rumline_aggregator.compare.measure_checks import check_measures, has_enough
from rumline_aggregator.compare.reading import Reading, read_samples
from rumline_aggregator.compare.samples import NameSamples
from rumline_aggregator.compare.search import Difference, Selection
from rumline_aggregator.compare.slices import Slices, slice_up
from rumline_aggregator.compare.stored import StoredTraffic
from rumline_aggregator.compare.traffic import Span, Target
from rumline_aggregator.compare.verdict import CHECKS, DEFAULT_TOLERANCE, Culprit, Judgement, judge
from rumline_aggregator.compare.visits import visit_notes
from rumline_aggregator.context import Context
from rumline_aggregator.query.query import Query
from rumline_aggregator.query.releases import Release, find_releases, last_event_times, latest_releases
from rumline_core.clock import format_time
from rumline_core.errors import InputError
from rumline_core.text import quoted

SIDES = ("base", "head")
_LISTED = 10
_TARGETED_CULPRITS = 50


def compare_releases(
    context: Context,
    query: Query,
    wanted: tuple[str, str],
    tolerance: float,
    *,
    ranged: bool = False,
    checks: Sequence[str] = CHECKS,
) -> Document:
    """`wanted` holds the base and the head. Unless `ranged`, each is read over its whole lifetime."""
    [app] = query.apps or ()
    if wanted[0] == wanted[1]:
        raise InputError(f"base and head are both {quoted(wanted[0])}; give two releases")
    # Every field is there whatever happens, and nothing but a judgement replaces this verdict.
    document: Document = {
        "verdict": "not-measured",
        "reason": "",
        "culprits": [],
        "segments": [],
        "measures": {},
        "app": app,
        **{
            side: {"release": release, "from": None, "to": None, "events": None}
            for side, release in zip(SIDES, wanted, strict=True)
        },
        "tolerance": tolerance,
        "checks": list(checks),
        "sampled": False,
        "notes": [],
        "comparable_share": None,
        "settled_share": None,
        "overall": None,
        "names": [],
    }
    known = {found.release: found for found in find_releases(context.store, [(app, r) for r in wanted])}
    if unknown := [release for release in wanted if release not in known]:
        return document | {"reason": _unknown(context, app, unknown[0])}

    base, head = (_narrowed(query, known[release], ranged) for release in wanted)
    sides = slice_up(context.store, base), slice_up(context.store, head)
    reading = read_samples(context.store, context.settings, app, sides)
    for side, own, events in zip(SIDES, (base, head), reading.events, strict=True):
        document[side] |= {"from": format_time(own.start_ms), "to": format_time(own.end_ms), "events": events}
    engine = context.engine()
    selections = (
        Selection(StoredTraffic(engine, own), Span(own.start_ms, own.end_ms)) for own in (base, head)
    )
    checked = [own for own in MEASURES.values() if ("typical" if own is TIME else own.name) in checks]
    difference = Difference(next(selections), next(selections), checked)
    document |= {"sampled": reading.sampled or difference.sampled, "notes": _notes(context, sides, reading)}
    if not reading.names and not difference.measures:
        empty = known[wanted[reading.events.index(0)]]
        return document | {
            "reason": f"Release {quoted(empty.release)} has no raw events that match. It sent events from "
            f"{format_time(empty.first_ms)} to {format_time(empty.last_ms)}."
        }
    judgement = judge_releases(reading.names, reading.events[1], difference, tolerance, checks)
    if not judgement.has_timings and not difference.measures:
        return document | {"reason": f"The two releases do not both have {' or '.join(checks)}."}
    return document | judgement_document(
        judgement, context.settings.bands_ms, _targets(judgement, difference)
    )


def judge_releases(
    names: Sequence[NameSamples],
    head_events: int,
    difference: Difference,
    tolerance: float = DEFAULT_TOLERANCE,
    checks: Sequence[str] = CHECKS,
) -> Judgement:
    # Every finding came with the head, which goes without saying.
    segments = [replace(own, release=None) for own in difference.findings(tolerance, has_enough)]
    measures = list(check_measures(difference, tolerance))
    return judge(names, head_events, tolerance, checks).including(measures, segments)


def _targets(judgement: Judgement, difference: Difference) -> dict[Culprit, Target]:
    """A name's target goes with the stage that rose most."""
    first = {(own.name, own.kind): own for own in reversed(judgement.culprits()[:_TARGETED_CULPRITS])}
    targets = difference.page_targets([{"name": name, "kind": kind} for name, kind in first])
    return {own: target for own, target in zip(first.values(), targets, strict=True) if target}


def parse_checks(text: str) -> Sequence[str]:
    """Separated by commas, in any letter case. None at all means all."""
    known = {check.lower(): check for check in CHECKS}
    given = text.replace(",", " ").split()
    if unknown := [check for check in given if check.lower() not in known]:
        raise InputError(f"checks must be among {', '.join(CHECKS)}, not {quoted(unknown[0])}")
    return list(dict.fromkeys(known[check.lower()] for check in given)) or CHECKS


def parse_tolerance(text: str | None) -> float:
    """A bare 8 is refused: read as 800% it would pass anything."""
    if text is None:
        return DEFAULT_TOLERANCE
    try:
        tolerance = float(text.removesuffix("%")) / (100 if text.endswith("%") else 1)
    except ValueError:
        tolerance = math.nan
    if not (0 < tolerance <= 10 if text.endswith("%") else 0 < tolerance < 1):
        raise InputError(
            f"tolerance must be a share such as 0.08 or a percentage such as 8%, not {quoted(text)}"
        )
    return round(tolerance, 10)


def _narrowed(query: Query, release: Release, ranged: bool) -> Query:
    """To one release, and unless a range was asked for, to its lifetime."""
    own = query.where(release=(release.release,))
    return own if ranged else replace(own, start_ms=release.first_ms, end_ms=release.last_ms + 1)


def _unknown(context: Context, app: str, release: str) -> str:
    if releases := latest_releases(context.store, app, _LISTED):
        listed = ", ".join(quoted(known.release) for known in reversed(releases))
        return (
            f"Release {quoted(release)} of {quoted(app)} has sent no events. The latest that have: {listed}."
        )
    apps = ", ".join(map(quoted, list(last_event_times(context.store))[:_LISTED]))
    return f"App {quoted(app)} has sent no events." + (f" These have: {apps}." if apps else "")


def _notes(context: Context, sides: tuple[Slices, Slices], reading: Reading) -> list[str]:
    notes: list[str] = []
    for side, slices in zip(SIDES, sides, strict=True):
        notes += context.engine().plan_rows(replace(slices.query, exact=True)).notes
        if slices.spans:
            notes.append(
                f"About {100 * slices.share:.2g}% of the {side}'s events were read, in slices of time, "
                "so its counts are estimates."
            )
    if reading.sampled:
        held = [sum(len(getattr(name, side).strata) for name in reading.names) for side in SIDES]
        notes.append(f"This rests on a sample of {held[0]:,} events of the base and {held[1]:,} of the head.")
    if reading.names_left_out:
        notes.append(f"Only the {len(reading.names):,} busiest names were compared.")
    notes += visit_notes(side.visits for name in reading.names for side in (name.base, name.head))
    return list(dict.fromkeys(notes))
