"""Transitions from OpenTelemetry's spans. All those of a trace have one key."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from rumline_collector.joining.intervals import (
    REQUEST_STAGE,
    Interval,
    Request,
    covered_ms,
    may_lack_some,
    request_targets,
)
from rumline_collector.joining.parts import LONG_WAIT_S, SHORT_WAIT_S, Joined, Lookup, MainPart
from rumline_core.model.drops import Drop
from rumline_core.model.events import UNACCOUNTED, Event

_CLOCK_ERROR_MS = 50


@dataclass(frozen=True)
class Span(Interval):
    """As such, one that an instrumentation made. It only tells its children that they are no stages."""

    id: str
    parent_id: str  # empty if it has none in the browser


@dataclass(frozen=True)
class RequestSpan(Span, Request):
    pass


@dataclass(frozen=True)
class AppSpan(Span, MainPart):
    """One that the app made: a transition, or a stage of the one above it."""

    name: str
    stage: str  # its name, were it a stage
    failed: bool | None  # None if the app set no status
    trace: str
    visit: str

    def join(self, parts: Lookup) -> Joined | Drop | None:
        parts.wait(SHORT_WAIT_S)
        spans = parts.find(Span, self.key)
        trace = _Trace(spans)
        if any(isinstance(span, AppSpan) for span in trace.above(self)):
            return None
        if may_lack_some(spans, self):
            return Drop.INCOMPLETE
        children = trace.children[self.id]
        if self.parent_id and self.parent_id not in trace.by_id:
            parts.wait(LONG_WAIT_S)
            # With no stages of its own, it is more likely the stage of a transition that was lost.
            if not any(isinstance(child, AppSpan) for child in children):
                return Drop.INCOMPLETE
        # A child that outlasts it by more than its own length is the work that it should have timed.
        late_ms = max((child.ended_at_ms - self.ended_at_ms for child in children), default=0)
        if late_ms > max(self.duration_ms, _CLOCK_ERROR_MS):
            return Drop.IGNORED
        return Joined(self._transition(trace), self.ended_at_ms, self.visit)

    def _transition(self, trace: "_Trace") -> Event:
        stages: dict[str, list[Span]] = defaultdict(list)
        for child in trace.children[self.id]:
            if isinstance(child, AppSpan | RequestSpan) and self._waited_for(child):
                stages[child.stage if isinstance(child, AppSpan) else REQUEST_STAGE].append(child)
        stages.pop(UNACCOUNTED, None)
        targets, failed = [], False
        for stage, children in stages.items():
            spans = [span for child in children for span in trace.below(child) if self._waited_for(span)]
            targets += request_targets([span for span in spans if isinstance(span, RequestSpan)], stage, self)
            failed |= any(isinstance(span, AppSpan | RequestSpan) and span.failed for span in spans)
        outcome = "error" if (failed if self.failed is None else self.failed) else "ok"
        stages_ms = {stage: covered_ms(children, self) for stage, children in stages.items()}
        return Event(
            self.id, "transition", self.name, 0, self.duration_ms, outcome, stages_ms, {}, self.trace, targets
        )

    def _waited_for(self, span: Span) -> bool:
        return span.ended_at_ms <= self.ended_at_ms + _CLOCK_ERROR_MS


class _Trace:
    """A sender can make spans each other's parents, so no walk goes on for longer than there are spans."""

    def __init__(self, spans: list[Span]) -> None:
        self.by_id = {span.id: span for span in spans}
        self.children: dict[str, list[Span]] = defaultdict(list)
        for span in sorted(self.by_id.values(), key=lambda span: span.started_at_ms):
            self.children[span.parent_id].append(span)

    def above(self, span: Span) -> Iterator[Span]:
        for _ in self.by_id:
            if span.parent_id not in self.by_id:
                return
            span = self.by_id[span.parent_id]
            yield span

    def below(self, span: Span) -> list[Span]:
        """With the span itself."""
        found = [span]
        for parent in found:
            if len(found) <= len(self.by_id):
                found += self.children[parent.id]
        return found
