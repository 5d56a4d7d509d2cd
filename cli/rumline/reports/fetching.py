"""Gathering a report from the admin API."""

from collections.abc import Mapping
from typing import Any, TypeVar

from rumline.reports.model import ReportAnswer, WholeWait
from rumline_aggregator.api.answers import RangeAnswer
from rumline_aggregator.api.answers.attribution import AttributionAnswer, OpportunitiesAnswer
from rumline_aggregator.api.answers.events import SlowAnswer
from rumline_aggregator.api.answers.timings import SummaryAnswer
from rumline_aggregator.api.answers.vitals import VitalOpportunitiesAnswer, VitalsAnswer
from rumline_core.admin_client import AdminClient
from rumline_core.clock import format_time
from rumline_core.errors import InputError, NotMeasuredError, RumlineError
from rumline_core.model.datasets import TIMINGS, WEB_VITALS
from rumline_core.model.vitals import CORE_VITALS
from rumline_core.text import quoted

Model = TypeVar("Model", bound=RangeAnswer)

_TARGETS = 10
_OPPORTUNITIES = 3
_SLOW_EVENTS = 3


class Reader:
    """Asks several routes about one app, range and set of filters, and gathers their notes."""

    def __init__(self, client: AdminClient, question: Mapping[str, object]) -> None:
        self._client = client
        self._question = {**question, "app": question["app"] or only_app(client)}
        self.notes: list[str] = []

    def first(self, model: type[Model], route: str, **parameters: object) -> Model:
        """Its range becomes that of all later answers."""
        answer = self.read(model, route, **parameters)
        self._question |= {
            "window": None,
            "from": format_time(answer.start_ms),
            "to": format_time(answer.end_ms),
        }
        return answer

    def read(self, model: type[Model], route: str, **parameters: object) -> Model:
        answer = model.model_validate(self._client.get(f"/api/{route}", **self._question, **parameters))
        self.notes += [note for note in answer.notes if note not in self.notes]
        return answer

    def further(self, title: str, model: type[Model], route: str, **parameters: object) -> Model | None:
        """A failure here does not cost the report."""
        try:
            return self.read(model, route, **parameters)
        except RumlineError as error:
            self.notes.append(f"{title} could not be read: {error}")
            return None

    def selects_vitals(self) -> bool:
        """If not, a note says why."""
        lacking = [name for name, value in self._question.items() if value and _is_only_of_timings(name)]
        if lacking:
            self.notes.append(f"Web vitals are left out, because they have no {' or '.join(lacking)}.")
        return not lacking


def only_app(client: AdminClient) -> str:
    status = client.get("/api/status")
    if not status["store"]["up"]:
        raise NotMeasuredError(status["store"]["error"])
    apps: list[str] = [app["app"] for app in status["apps"]]
    if len(apps) > 1:
        raise InputError(f"choose an app with --app: {', '.join(map(quoted, apps))}")
    if not apps:
        raise NotMeasuredError(" ".join(["no app has sent events yet.", *_drops(status)]))
    return apps[0]


def read_report(
    client: AdminClient, question: Mapping[str, object], by: str, t_ms: float | None
) -> ReportAnswer:
    reader = Reader(client, question)
    # A load and a transition of one name have different thresholds and stages.
    by = "name,kind" if by == "name" else by
    summary = reader.first(SummaryAnswer, "summary", by=by, keep="worst", t=t_ms)
    overall = next(iter(reader.read(SummaryAnswer, "summary", t=t_ms).groups), None)
    whole_wait = opportunities = attribution = slow = vitals = vital_opportunities = None
    if overall:
        of_all, of_groups = (
            reader.further(
                "The whole wait",
                SummaryAnswer,
                "summary",
                network="include",
                by=grouping,
                keep="worst",
                t=t_ms,
            )
            for grouping in ("", by)
        )
        if of_all and of_all.groups and of_groups:
            whole_wait = WholeWait(overall=of_all.groups[0], groups=of_groups.groups)
        opportunities = reader.further(
            "Opportunities", OpportunitiesAnswer, "opportunities", group="mixed", limit=_OPPORTUNITIES, t=t_ms
        )
        attribution = reader.further(
            "Attribution", AttributionAnswer, "attribution", group="mixed", limit=_TARGETS
        )
        if overall.slow or overall.intervals:  # a sample may have missed them all
            slow = reader.further("Slow events", SlowAnswer, "slow", limit=_SLOW_EVENTS)

    if reader.selects_vitals():
        columns = ",".join(name for name in by.split(",") if not _is_only_of_timings(name)) or "name"
        vitals = reader.further("Web vitals", VitalsAnswer, "vitals", by=columns, keep="worst")
    measured = vitals.vitals if vitals else {}
    if measured:
        vital_opportunities = reader.further(
            "What to fix", VitalOpportunitiesAnswer, "vitals/opportunities", limit=_OPPORTUNITIES
        )
    vital_attribution = {
        metric: reader.further(
            f"The attribution of {metric}", AttributionAnswer, "attribution", metric=metric, limit=1
        )
        for metric in CORE_VITALS
        if metric in measured
    }
    if not overall and not measured:
        reader.notes += _why_empty(client.get("/api/status"), summary.app)
    return ReportAnswer(
        **dict(summary.model_copy(update={"notes": reader.notes})),
        overall=overall,
        whole_wait=whole_wait,
        opportunities=opportunities,
        attribution=attribution,
        slow=slow,
        vitals=measured,
        vital_groups=(vitals and vitals.groups) or [],
        vital_attribution=vital_attribution,
        vital_opportunities=vital_opportunities,
    )


def _is_only_of_timings(dimension: str) -> bool:
    return TIMINGS.has(dimension) and not WEB_VITALS.has(dimension)


def _why_empty(status: Mapping[str, Any], app: str) -> list[str]:
    last_events = {known["app"]: known["last_event"] for known in status["apps"] or ()}
    if app in last_events:
        return [f"The app's latest event was at {last_events[app]}.", *_drops(status)]
    others = f" These have: {', '.join(map(quoted, last_events))}." if last_events else ""
    return [f"No app of this name has sent events.{others}", *_drops(status)]


def _drops(status: Mapping[str, Any]) -> list[str]:
    return [
        f"{drop['count']:,} dropped as {drop['reason']}: {drop['explanation']}" for drop in status["dropped"]
    ]
