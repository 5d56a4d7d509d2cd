"""What APDEX would gain if a target were faster: each event that names it is shortened and scored again."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from math import sqrt
from typing import NamedTuple

from rumline_aggregator.query.engine import Engine
from rumline_aggregator.query.plan import Plan
from rumline_aggregator.query.query import Query
from rumline_aggregator.query.results import Summary
from rumline_aggregator.query.sampling import sampled_summary
from rumline_aggregator.query.sql import Bindings
from rumline_aggregator.query.targets import HOST, TargetSelection
from rumline_aggregator.query.thresholds import threshold_sql
from rumline_core.distributions import t_quantile
from rumline_core.model.apdex import SMALL_SAMPLE, TOLERATING_FACTOR, format_score
from rumline_core.model.datasets import VISITOR_SQL
from rumline_core.model.events import DOCUMENT
from rumline_core.reports.numbers import milliseconds, percent

DEFAULT_SPEEDUP = 0.5
_EXACT_ROWS = 500_000
_SAMPLE_ROWS = 250_000  # half as many give any gain to within 0.003
_MAX_VISITOR_ROWS = 50_000
_MAX_NAMES = 5
_MOSTLY = 0.5  # the share of a gain that one page must have to be named in the sentence
_OVERLAPPED = 0.85  # a host has other waits beside it if they leave it less than this share of its saving
_LEAST_GAIN = 0.001  # that a sentence gives as a change of the score
# One file can be two targets: its download is a resource, and its run a script.
_SUBJECTS = {HOST: "the wait for ", DOCUMENT: "the wait for the document ", "script": "the running time of "}
_ALL_TARGETS = TargetSelection()
_UNSELECTED = 0  # the key of the entries that are not selected, and of events that have none
_EVERYONE = 0  # stands beside the keys of the targets, for the sums over all visitors


@dataclass(frozen=True)
class Opportunity:
    type: str
    target: str
    third_party: bool
    apdex_gain: float
    low: float | None  # this, `high` and the visitors are None unless asked for; the sentence needs none
    high: float | None
    saved_ms: float  # the mean over the events that name it
    events: int
    visitors: int | None
    helped_visitors: int | None
    names: Sequence[str]  # the pages that gain most
    upper_bound: bool  # some events gave no saves_ms
    overlapped: bool  # of a host. Each saves_ms holds the waits beside it fixed, but those may be its own.
    small_sample: bool
    speedup: float
    apdex: float  # to which the gain adds
    whole_wait: bool  # that is what was scored
    main_name: str | None  # the page that has most of the gain, if one has

    @property
    def text(self) -> str:
        return self.sentence(str)

    def sentence(self, quote: Callable[[str], str]) -> str:
        """`quote` wraps whatever users sent."""
        subject = _SUBJECTS.get(self.type, "") + quote(self.target)
        fixes = {0.5: f"Halving {subject}", 1.0: f"Removing {subject}"}
        fix = fixes.get(self.speedup, f"Cutting {subject} by {percent(self.speedup)}")
        score = "the whole wait's APDEX" if self.whole_wait else "APDEX"
        at_most = "at most " if self.upper_bound else ""
        end = ". It would gain more if the waits beside it go to that host too." if self.overlapped else "."
        if self.apdex_gain >= _LEAST_GAIN:
            digits = 2 if self.apdex_gain >= 0.02 else 3  # a small gain needs a third digit to show
            before, after = (format_score(self.apdex + gain, digits) for gain in (0, self.apdex_gain))
            where = f", mostly on {quote(self.main_name)}" if self.main_name else ""
            return f"{fix} would lift {score} from {before} to {at_most}{after}{where}{end}"
        if round(self.saved_ms):
            saved = f"{at_most}{milliseconds(self.saved_ms)}"
            return f"{fix} would save {saved} where it is waited for, which hardly moves {score}{end}"
        return f"{fix} would save nothing, because other waits run beside it{end}"


@dataclass(frozen=True)
class Opportunities:
    summary: Summary[Opportunity]  # by gain, then by the time that is saved
    speedup: float
    apdex: float | None
    more: int  # that the limit left out


class VisitorSums(NamedTuple):
    """Over visitors: `x` is what one visitor's events gain, and `n` is the number of those events."""

    x: float = 0
    xx: float = 0
    xn: float = 0


class _Target(NamedTuple):
    key: int
    label: Sequence[str]  # the type and the target
    members: Sequence[Sequence[str]]  # up to two of the labels that it sums
    third_party: int
    events: int
    gained: float  # in APDEX's points
    saved_ms: float
    without_saves: int
    entries_ms: float  # their whole time
    entries_saved_ms: float
    names: Sequence[tuple[str, float, float]]  # each with its gain and saved time
    all_targets: int
    all_events: int  # that APDEX counts, whatever they name
    all_points: float


def read_opportunities(
    engine: Engine,
    query: Query,
    selection: TargetSelection = _ALL_TARGETS,
    speedup: float = DEFAULT_SPEEDUP,
    *,
    t_ms: float | None = None,
    limit: int = 20,
    with_visitors: bool = True,
) -> Opportunities:
    """With documents in the selection, it is the whole wait that is scored."""
    query = replace(query, whole_wait=selection.with_documents)
    max_rows = _SAMPLE_ROWS if engine.count(query) > _EXACT_ROWS else None
    plan, bind = engine.plan_rows(query, max_rows=max_rows), Bindings()
    threshold = threshold_sql(engine.settings, query.apps, bind) if t_ms is None else bind(t_ms, "Float64")
    rescored = _rescored_sql(plan, bind, selection, speedup, threshold)
    rows = [_Target(*row) for row in engine.store.query(_targets_sql(rescored, limit), bind.values)]
    if not rows or not rows[0].all_events:
        return Opportunities(sampled_summary(plan, []), speedup, None, 0)

    targets = [row for row in rows if row.key != _UNSELECTED]
    apdex = rows[0].all_points / rows[0].all_events
    if plan.sampled and not plan.notes:  # the same events, so the score should be the one shown elsewhere
        scores = (group.apdex.score for group in engine.timings(query, t_ms=t_ms, max_stages=0).groups)
        apdex = next(filter(None, scores), apdex)
    intervals, per_event = {}, {}
    if targets and with_visitors:
        intervals = _gain_intervals(engine, rescored, bind, targets)
        # A sample of events cannot tell how many visitors they have, so a sample of whole visitors does.
        whole_visitors = engine.plan_visitors(query, _MAX_VISITOR_ROWS) if plan.sampled else plan
        per_event = _visitors_per_event(engine, whole_visitors, selection, speedup, targets)
    found = []
    for target in targets:
        bounds = intervals.get(target.key)
        low, high = (min(bound, 1 - apdex) for bound in bounds) if bounds else (None, None)
        alone = selection.grouping == "mixed" and len(target.members) == 1
        kind, name = target.members[0] if alone else target.label
        # A target that the sample of visitors lacks is so rare that each of its events is another visitor's.
        rates = per_event.get(target.key, (1, bool(target.saved_ms)))
        events = target.events * plan.weight
        visitors, helped = (round(rate * events) if with_visitors else None for rate in rates)
        opportunity = Opportunity(
            type=kind,
            target=name,
            third_party=bool(target.third_party),
            apdex_gain=min(target.gained / target.all_events, 1 - apdex),
            low=low,
            high=high,
            saved_ms=target.saved_ms / target.events,
            events=events,
            visitors=visitors,
            helped_visitors=helped,
            names=[name for name, _, _ in target.names],
            upper_bound=target.without_saves > 0,
            overlapped=kind == HOST and target.entries_saved_ms < _OVERLAPPED * speedup * target.entries_ms,
            small_sample=target.events < SMALL_SAMPLE,
            speedup=speedup,
            apdex=apdex,
            whole_wait=query.whole_wait,
            main_name=target.names[0][0] if target.names[0][1] > _MOSTLY * target.gained else None,
        )
        found.append(opportunity)
    more = targets[0].all_targets - len(targets) if targets else 0
    return Opportunities(sampled_summary(plan, found), speedup, apdex, more)


def gain_interval(gained: VisitorSums, everyone: VisitorSums) -> tuple[float, float]:
    """The 95% interval of a ratio of sums over visitors. In `everyone`, `x` is `n`."""
    # A visitor with many events weighs more, so there are in effect fewer of them.
    visitors = everyone.x**2 / everyone.xx if everyone.x else 0
    if visitors < 2:
        return 0, 1
    gain = gained.x / everyone.x
    squares = max(0, gained.xx - 2 * gain * gained.xn + gain**2 * everyone.xx)
    # As if one more visitor had gained half a point an event. Without that, a few visitors who happen to be
    # alike would give an interval of no width.
    squares += everyone.xx / visitors / 4
    half = float(t_quantile(visitors - 1, 0.975)) * sqrt(squares * visitors / (visitors - 1)) / everyone.x
    return max(0, gain - half), gain + half


def _gain_intervals(
    engine: Engine, rescored: str, bind: Bindings, targets: Sequence[_Target]
) -> dict[int, tuple[float, float]]:
    """By a target's key."""
    rows = engine.store.query(
        f"""
        SELECT key, sum(x), sum(x * x), sum(x * n)
        FROM (
            SELECT toFloat64(countIf(is_counted)) AS n,
                sumMapIf([group_key], [gain], gain > 0 AND group_key IN {_keys(targets)}) AS gains
            FROM {rescored} GROUP BY person)
        ARRAY JOIN arrayPushBack(gains.1, {_EVERYONE}) AS key, arrayPushBack(gains.2, n) AS x
        GROUP BY key""",
        bind.values,
    )
    sums = defaultdict(VisitorSums, {key: VisitorSums(*moments) for key, *moments in rows})
    return {
        target.key: gain_interval(sums[target.key], sums[_EVERYONE]) if target.saved_ms else (0, 0)
        for target in targets
    }


def _visitors_per_event(
    engine: Engine, plan: Plan, selection: TargetSelection, speedup: float, targets: Sequence[_Target]
) -> dict[int, Sequence[float]]:
    """All and those helped, by a target's key."""
    bind = Bindings()
    rows = selection.rows(plan, bind, _saved_sql(speedup, bind))
    rates = engine.store.query(
        f"""
        SELECT group_key, uniqExact({VISITOR_SQL}) / count(),
            uniqExactIf({VISITOR_SQL}, group_amount > 0) / count()
        FROM {rows} WHERE is_first AND group_key IN {_keys(targets)} GROUP BY group_key
        """,
        bind.values,
    )
    return {key: pair for key, *pair in rates}


def _keys(targets: Sequence[_Target]) -> list[int]:
    return [_EVERYONE, *(target.key for target in targets)]


def _saved_sql(speedup: float, bind: Bindings) -> str:
    return f"least({bind(speedup, 'Float64')} * entry_ms, toFloat64(ifNull(entry_saves_ms, entry_ms)))"


def _rescored_sql(
    plan: Plan, bind: Bindings, selection: TargetSelection, speedup: float, threshold: str
) -> str:
    """The targets' rows, with each event's score and what it gains. A failed event stays frustrated."""

    def points(wait_ms: str) -> str:
        return f"(outcome = 'ok') * (({wait_ms} <= t_ms) + ({wait_ms} <= {TOLERATING_FACTOR} * t_ms)) / 2"

    return f"""(
        SELECT *, {VISITOR_SQL} AS person, {threshold} AS t_ms, {plan.query.measured_sql} AS wait_ms,
            place <= 1 AND (outcome != 'aborted' OR wait_ms > {TOLERATING_FACTOR} * t_ms) AS is_counted,
            is_first * least(group_amount, toFloat64(wait_ms)) AS saved_ms, {points("wait_ms")} AS points,
            {points("wait_ms - saved_ms")} - points AS gain
        FROM {selection.rows(plan, bind, _saved_sql(speedup, bind))})"""


def _targets_sql(rescored: str, limit: int) -> str:
    """sumMap drops a key whose sums are all 0, so a page's saved time is kept just above that."""
    return f"""
        WITH sumMap([toString(name)], [gained], [saved + 1e-9]) AS by_name
        SELECT group_key, any(label), groupUniqArray(2)(member), max(outside), sum(events),
            sum(gained) AS all_gained, sum(saved) AS all_saved, sum(without_saves),
            sum(entries_ms), sum(entries_saved),
            arraySlice(
                arraySort(page -> (-page.2, -page.3, page.1), arrayZip(by_name.1, by_name.2, by_name.3)),
                1, {_MAX_NAMES}),
            countIf(group_key != {_UNSELECTED}) OVER (), sum(sum(counted)) OVER (), sum(sum(scored)) OVER ()
        FROM (
            SELECT group_key, name, [toString(any(group_type)), toString(any(group_target))] AS label,
                [toString(entry_type), toString(entry_target)] AS member,
                max(entry_third_party) AS outside, countIf(is_first) AS events, sum(saved_ms) AS saved,
                sum(gain) AS gained, countIf(entry_saves_ms IS NULL) AS without_saves,
                sum(entry_ms) AS entries_ms, sum(amount) AS entries_saved,
                countIf(is_counted) AS counted, sumIf(points, is_counted) AS scored
            FROM {rescored} GROUP BY group_key, entry_type, entry_target, name)
        GROUP BY group_key
        ORDER BY group_key = {_UNSELECTED}, all_gained DESC, all_saved DESC, any(label) LIMIT {limit:d}"""
