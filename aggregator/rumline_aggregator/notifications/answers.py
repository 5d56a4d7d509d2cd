"""Mutes, acknowledgements and deliveries as the API spells them, and an incident with all three."""

from collections.abc import Mapping, Sequence
from typing import Self

from pydantic import Field

from rumline_aggregator.answers import Answer, Time, spelt
from rumline_aggregator.incidents.answer import IncidentAnswer
from rumline_aggregator.notifications.deliveries import Delivery, Outcome
from rumline_aggregator.notifications.mutes import Mute


class MuteAnswer(Answer):
    id: str
    app: str
    incident: str | None
    filter: Mapping[str, Sequence[str]]
    created_ms: Time = spelt("created")
    until_ms: Time = spelt("until")
    by: str | None
    reason: str | None

    @classmethod
    def of(cls, mute: Mute) -> Self:
        return cls.model_validate(vars(mute) | {"filter": mute.filters, "by": mute.author})


class MutesAnswer(Answer):
    mutes: Sequence[MuteAnswer]


class AcknowledgementAnswer(Answer):
    time_ms: Time = spelt("time")
    by: str | None


class MessageAnswer(Answer):
    time_ms: Time | None = spelt("time", description="Of the last attempt; null if release 0.1 sent it.")
    destination: str
    outcome: Outcome
    error: str | None
    text: str

    @classmethod
    def of(cls, delivery: Delivery) -> Self:
        return cls(
            time_ms=delivery.time_ms or None,
            destination=delivery.label or "not recorded",
            outcome=delivery.outcome,
            error=delivery.error or None,
            text=delivery.summary or f"The incident is {'open' if delivery.status == 'open' else 'closed'}.",
        )


class HandledIncident(IncidentAnswer):
    acknowledged: AcknowledgementAnswer | None
    muted: MuteAnswer | None = Field(description="The longest mute that covers it, while it is open.")


class IncidentDetail(HandledIncident):
    messages: Sequence[MessageAnswer]


class IncidentsAnswer(Answer):
    incidents: Sequence[HandledIncident]
    more: bool = Field(description="Whether some were left out. A narrower range finds them.")
