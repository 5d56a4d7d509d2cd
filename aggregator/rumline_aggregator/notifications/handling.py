"""An incident with what people have done about it."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from rumline_aggregator.incidents.model import Incident
from rumline_aggregator.notifications.acknowledgements import Acknowledgement, read_acknowledgements
from rumline_aggregator.notifications.answers import AcknowledgementAnswer, HandledIncident, MuteAnswer
from rumline_aggregator.notifications.mutes import Mute
from rumline_core.store import Store


@dataclass(frozen=True)
class Handling:
    incident: Incident
    acknowledgement: Acknowledgement | None = None
    mute: Mute | None = None  # the longest that covers it

    def answer(self, admin_url: str) -> HandledIncident:
        acknowledgement, mute = self.acknowledgement, self.mute
        return HandledIncident.of(
            self.incident,
            admin_url,
            acknowledged=acknowledgement
            and AcknowledgementAnswer(time_ms=acknowledgement.time_ms, by=acknowledgement.author),
            muted=MuteAnswer.of(mute) if mute and self.incident.status == "open" else None,
        )


def read_handling(store: Store, incidents: Collection[Incident], mutes: Sequence[Mute]) -> list[Handling]:
    acknowledgements = read_acknowledgements(store, incidents)
    longest_first = sorted(mutes, key=lambda mute: -mute.until_ms)
    return [
        Handling(
            incident,
            acknowledgements.get(incident.id),
            next((mute for mute in longest_first if mute.covers_incident(incident)), None),
        )
        for incident in incidents
    ]
