"""What `rumline report` gathers from the API, which is also what it prints as JSON."""

from collections.abc import Mapping, Sequence

from rumline_aggregator.answers import Answer
from rumline_aggregator.api.answers.attribution import AttributionAnswer, OpportunitiesAnswer
from rumline_aggregator.api.answers.events import SlowAnswer
from rumline_aggregator.api.answers.timings import GroupAnswer, SummaryAnswer
from rumline_aggregator.api.answers.vitals import VitalAnswer, VitalGroupAnswer, VitalOpportunitiesAnswer


class WholeWait(Answer):
    overall: GroupAnswer
    groups: Sequence[GroupAnswer]


class ReportAnswer(SummaryAnswer):
    """A part is None if there was nothing to read, or if it could not be read, which a note then says."""

    overall: GroupAnswer | None
    whole_wait: WholeWait | None
    opportunities: OpportunitiesAnswer | None
    attribution: AttributionAnswer | None
    slow: SlowAnswer | None
    vitals: Mapping[str, VitalAnswer]
    vital_groups: Sequence[VitalGroupAnswer]
    vital_attribution: Mapping[str, AttributionAnswer | None]
    vital_opportunities: VitalOpportunitiesAnswer | None
