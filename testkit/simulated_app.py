"""A simulated app with faults, which the watcher reads as it reads the store."""

import itertools
import math
from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from rumline_aggregator.analysis.labels import Labels
from rumline_aggregator.analysis.measures import ABANDONED, ERRORS, TAIL, TIME
from rumline_aggregator.analysis.observations import Observations
from rumline_aggregator.analysis.traffic import Amounts, Breakdown
from rumline_aggregator.incidents.horizons import HORIZONS
from rumline_aggregator.incidents.lifecycle import AppWatch
from rumline_core.clock import DAY_MS, SECOND_MS
from testkit.visitors import AUDIENCES, OUTCOMES, VIEW

START_MS = 20_000 * DAY_MS
TICK_MS = 30 * SECOND_MS
STAGES = {"prepare": 0.05, "request": 0.45, "template": 0.2, "dom": 0.15, "paint": 0.15}
AUDIENCE_LABELS = Labels.of(AUDIENCES)

_OK, _ERROR, _ABORTED = map(OUTCOMES.index, ("ok", "error", "aborted"))


@dataclass(frozen=True)
class Fault:
    where: Mapping[str, str]
    start_ms: int
    end_ms: float = math.inf
    factor: float = 3
    stage: str = "request"
    ramp_ms: int = 1
    slowed: float = 1  # the share of the page views that it slows
    errors: float = 0  # the share of the page views that fail by it
    give_up: float = 0  # the share of the visitors who leave before the page is there
    silent: bool = False  # whether no beacon arrives


class SimulatedApp:
    def __init__(self, population, faults=(), since_ms=0, drift=None, more=None, measures=None):
        """It has no events before `since_ms`.

        `drift` gives for any times the logarithm of a factor on everyone's pages. `more` has further views.
        `measures` leaves the others out, which saves time.
        """
        self.population, self.faults, self._since_ms, self._drift = population, faults, since_ms, drift
        self._more = np.empty(0, VIEW) if more is None else more
        self._measures = measures
        self.page_labels = Labels.of(population.pages)

    def count(self, span):
        return round(self.population.count(max(span.start_ms, self._since_ms), span.end_ms))

    def read(self, span, measures, where, max_events):
        measures = [measure for measure in measures if measure in (self._measures or measures)]
        every, outcomes, _ = self.events(span, where, max_events)
        readings = {
            measure: replace(every, measure=measure, values=1.0 * (outcomes == outcome))
            for measure, outcome in ((ERRORS, _ERROR), (ABANDONED, _ABORTED))
            if measure in measures
        }
        if TIME in measures or TAIL in measures:
            timed = every.only(outcomes == _OK)
            readings |= {
                measure: replace(timed, measure=measure) for measure in (TIME, TAIL) if measure in measures
            }
        return {measure: events for measure, events in readings.items() if len(events)}

    def break_down(self, span, measure, where, max_events):
        if not (events := self.read(span, [measure], where, max_events).get(measure)):
            return None
        if measure.floor is None:
            return Breakdown(events, Amounts.none(), Amounts.none())
        _, outcomes, factors = self.events(span, where, max_events)
        factors = [(fault, factor[outcomes == _OK]) for fault, factor in factors]
        usual_ms = np.exp(events.values) / np.prod([factor for _, factor in factors], axis=0)
        shares = np.random.default_rng(0).dirichlet(10 * np.array([*STAGES.values()]), len(events))
        stages_ms = usual_ms[:, None] * shares
        for fault, factor in factors:
            stages_ms[:, list(STAGES).index(fault.stage)] += (factor - 1) * usual_ms
        rows, places = np.indices(stages_ms.shape).reshape(2, -1)
        return Breakdown(events, Amounts(list(STAGES), rows, places, stages_ms.ravel()), Amounts.none())

    def events(self, span, where, max_events):
        """The logarithms of their times, their outcomes, and each fault with its factor on each."""
        # The store samples a segment by its own count. Drawing every visitor for that would take too long.
        wanted = max_events * (4 if where else 1) / max(1, self.count(span))
        shares = self.population.shares
        share = max((share for share in shares if share <= wanted), default=shares[0])
        start_ms = max(span.start_ms, self._since_ms)
        views = self.population.draw(start_ms, max(start_ms, span.end_ms), share)
        if len(more := self._more):
            during = (start_ms <= more["time_ms"]) & (more["time_ms"] < span.end_ms)
            views = np.concatenate([views, more[during & (more["visitor_luck"] < share)]])
        if where:
            views = views.compress(self._inside(views, where))
        faults = [
            fault for fault in self.faults if fault.start_ms < span.end_ms and span.start_ms < fault.end_ms
        ]
        for fault in faults:
            views = views.compress(~self._hit(fault, views)) if fault.silent else views
        views = views.take(np.argsort(views["visitor"] * 128 + views["page"]))
        times_ms, outcomes = views["time_ms"].copy(), views["outcome"].copy()
        values = views["log_ms"].astype(float) + (self._drift(times_ms) if self._drift else 0)
        factors = []
        for fault in faults:
            hit = self._hit(fault, views)
            grown = np.minimum((times_ms - fault.start_ms) / fault.ramp_ms, 1)
            factors.append((fault, fault.factor ** (grown * (hit & (views["view_luck"] < fault.slowed)))))
            values += np.log(factors[-1][1])
            outcomes[hit & (views["view_luck"] < fault.errors)] = _ERROR
            outcomes[hit & (views["visitor_luck"] < fault.give_up)] = _ABORTED
        columns = (views[name].astype(np.int64) for name in ("visitor", "audience", "page"))
        every = Observations(TIME, values, times_ms, *columns, AUDIENCE_LABELS, self.page_labels, share)
        return every, outcomes, factors

    def _hit(self, fault, views):
        during = (fault.start_ms <= views["time_ms"]) & (views["time_ms"] < fault.end_ms)
        return during & self._inside(views, fault.where)

    def _inside(self, views, where):
        of_page = {name: value for name, value in where.items() if name in self.page_labels.dimensions}
        audiences = AUDIENCE_LABELS.matching({name: where[name] for name in where.keys() - of_page})
        return audiences[views["audience"]] & self.page_labels.matching(of_page)[views["page"]]


def watch(app, start_ms, end_ms, tick_ms=TICK_MS, known=(), until_open=False, horizons=HORIZONS):
    """Each incident as it stands at the end, in the order in which they opened."""
    watcher, incidents = (
        AppWatch("simulated", horizons=horizons),
        {incident.id: incident for incident in known},
    )
    for now_ms in range(start_ms, end_ms, tick_ms):
        incidents |= {
            incident.id: incident for incident in watcher.step(app, list(incidents.values()), now_ms)
        }
        if until_open and len(incidents) > len(known):
            break
    return list(incidents.values())


def audiences_with(share, arrivals):
    """Those with one or two labels, by how near they keep to that share of each row of `arrivals`."""
    labels = (itertools.combinations(audience.items(), size) for audience in AUDIENCES for size in (1, 2))
    wheres = [dict(pairs) for pairs in dict.fromkeys(itertools.chain(*labels))]
    shares = np.array([arrivals @ AUDIENCE_LABELS.matching(where) for where in wheres]) / arrivals.sum(axis=1)
    return [wheres[place] for place in np.argsort(abs(shares - share).max(axis=1))]


def same_audience(first, second):
    """Samsung's browser on Android is the same audience as Samsung's browser."""
    return np.array_equal(AUDIENCE_LABELS.matching(first), AUDIENCE_LABELS.matching(second))


def is_right(finding, fault):
    return same_audience(finding.where, fault.where) and (finding.measure, finding.stage) == (
        "time",
        fault.stage,
    )


def one_address(start_ms, end_ms, every_ms, factor, audience=0, pages=20, spread=0.5, number=1):
    """The page views of a reloader, a scraper or an office: one visitor, `factor` times as slow as others."""
    rng = np.random.default_rng([number, every_ms])
    views = np.zeros((end_ms - start_ms) // every_ms, VIEW)
    views["time_ms"] = start_ms + every_ms * np.arange(len(views))
    views["visitor"], views["audience"], views["page"] = (
        number,
        audience,
        rng.integers(pages, size=len(views)),
    )
    views["log_ms"] = rng.normal(5.64 + math.log(factor), spread, len(views))
    return views
