"""Muting and acknowledging, which both the API and the page offer."""

from collections.abc import Iterable

from pydantic import Field

from rumline_aggregator.context import Context
from rumline_aggregator.incidents.model import Incident
from rumline_aggregator.incidents.storage import find_incident
from rumline_aggregator.notifications.acknowledgements import acknowledge
from rumline_aggregator.notifications.mutes import MAX_MUTE_MS, Mute, read_mutes, write_mute
from rumline_aggregator.query.query import Query
from rumline_aggregator.query.releases import last_event_times
from rumline_aggregator.query.tags import read_tags
from rumline_aggregator.web.parameters import Parameters, QueryParameters
from rumline_aggregator.web.submissions import MAX_NAME_LENGTH
from rumline_core.clock import DAY_MS, format_span, parse_span_ms
from rumline_core.errors import InputError
from rumline_core.model.datasets import TIMINGS
from rumline_core.model.dimensions import TAG_PREFIX
from rumline_core.settings.model import AppSettings
from rumline_core.text import listed, quoted

_RECENT_MS = 7 * DAY_MS
_NAME = Field("", max_length=MAX_NAME_LENGTH, description=f"a name of up to {MAX_NAME_LENGTH} characters")


class MuteParameters(QueryParameters):
    app: str = ""
    incident: str = ""
    span: str = Field(alias="for")
    by: str = _NAME
    reason: str = Field("", max_length=300, description="a text of up to 300 characters")

    @classmethod
    def known(cls) -> tuple[str, ...]:
        return tuple(name for name in super().known() if name not in ("window", "from", "to"))


class LiftParameters(Parameters):
    id: str


class AcknowledgeParameters(Parameters):
    incident: str
    by: str = _NAME


def known_incident(context: Context, incident_id: str) -> Incident:
    if incident := find_incident(context.store, incident_id):
        return incident
    raise InputError(f"there is no incident {quoted(incident_id)}")


def add_mute(context: Context, given: MuteParameters) -> Mute:
    """A mute that could match nothing is refused: whoever set it would count on a quiet night."""
    if (span_ms := parse_span_ms(given.span, "for")) > MAX_MUTE_MS:
        raise InputError(f"a mute lasts for at most {format_span(MAX_MUTE_MS)}")
    app = given.app
    if given.incident:
        if given.filters:
            raise InputError("give an incident or filters, not both")
        app = known_incident(context, given.incident).app
        if given.app not in ("", app):
            raise InputError(f"that incident is in the app {quoted(app)}, not in {quoted(given.app)}")
    elif not app:
        raise InputError("give an app or an incident")
    elif app not in (apps := {*last_event_times(context.store), *context.settings.apps}) and apps:
        raise InputError(f"there is no app {quoted(app)}; there are {listed(apps)}")
    _check_tags(context, app, given.filters)
    now_ms = context.clock()
    mute = Mute(
        app,
        now_ms,
        now_ms + span_ms,
        given.incident or None,
        given.filters,
        given.by or None,
        given.reason or None,
    )
    write_mute(context.store, mute)
    return mute


def _check_tags(context: Context, app: str, filters: Iterable[str]) -> None:
    if keys := {name.removeprefix(TAG_PREFIX) for name in filters if name.startswith(TAG_PREFIX)}:
        now_ms = context.clock()
        sent = read_tags(
            context.engine(), Query(TIMINGS, (app,), now_ms - _RECENT_MS, now_ms + 1), max_values=1
        )
        known = {tag.key for tag in sent.groups} | {
            *(context.settings.apps.get(app, AppSettings()).tags or ())
        }
        if unknown := keys - known:
            others = f"; it has {listed(known)}" if known else ""
            raise InputError(f"{quoted(app)} has sent no tag {quoted(min(unknown))} in the last week{others}")


def lift_mute(context: Context, given: LiftParameters) -> Mute:
    for mute in read_mutes(context.store, context.clock()):
        if mute.id == given.id:
            write_mute(context.store, mute, lifted=True)
            return mute
    raise InputError(f"no mute {quoted(given.id)} is in force")


def acknowledge_incident(context: Context, given: AcknowledgeParameters) -> Incident:
    incident = known_incident(context, given.incident)
    acknowledge(context.store, incident, context.clock(), given.by or None)
    return incident
