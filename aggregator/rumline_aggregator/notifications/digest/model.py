"""What a digest holds, as the API and webhooks spell it."""

from collections.abc import Mapping, Sequence

from pydantic import Field

from rumline_aggregator.answers import Answer, Share, Time, spelt
from rumline_aggregator.budgets.model import JudgedBudget
from rumline_aggregator.notifications.direct import Attempt


class PeriodFigures(Answer):
    """As /api/summary, /api/vitals and /api/incidents give them for this range."""

    start_ms: Time = spelt("from")
    end_ms: Time = spelt("to")
    count: int
    apdex: Share | None
    percentiles_ms: Mapping[int, int | None]
    failed: int = Field(description="Errors and timeouts.")
    vitals: Mapping[str, float] = Field(description="The p75 of each Core Web Vital that has samples.")
    incidents: int
    small_samples: Sequence[str] = Field(
        description="`timings`, or a vital, if under 100 events are behind it."
    )


class DigestIncident(Answer):
    id: str
    started_ms: Time = spelt("started")
    ended_ms: Time | None = spelt("ended")
    resolved_ms: Time | None = spelt("resolved")
    resolution: str | None
    visitors: int
    text: str


class DigestRelease(Answer):
    release: str
    first_ms: Time = spelt("first_event")
    count: int
    apdex: Share | None


class DigestBudget(JudgedBudget):
    """As it stands when the digest is made."""

    broken_ms: int = Field(description="For how much of the range it was broken.")


class DigestFix(Answer):
    type: str
    target: str
    apdex_gain: Share
    small_sample: bool
    text: str


class Digest(Answer):
    app: str
    timezone: str
    url: str
    current: PeriodFigures
    previous: PeriodFigures
    incidents: Sequence[DigestIncident] = Field(description="Those that hit most people come first.")
    releases: Sequence[DigestRelease] = Field(
        description="That first appeared in the range, the latest first."
    )
    budgets: Sequence[DigestBudget]
    fixes: Sequence[DigestFix]
    notes: Sequence[str]


class DigestsAnswer(Answer):
    digests: Sequence[Digest]
    destinations: Sequence[Attempt] = Field([], description="What became of it, if it was to be sent.")
