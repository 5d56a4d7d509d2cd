"""What a rule is, and the choices that shape the rules."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from rumline_core.clock import MINUTE_MS
from rumline_core.model.apdex import SMALL_SAMPLE


@dataclass(frozen=True)
class AlertPolicy:
    targets: Mapping[str, float] = field(default_factory=dict)  # of the configured apps
    min_events: int = SMALL_SAMPLE
    slow_share: float = 0.1
    error_share: float = 0.05
    drop_share: float = 0.05
    silence_ms: int = 15 * MINUTE_MS
    hold: str | None = None  # in place of each alert's own
    runbook_url: str = "docs/alerts.md"
    grafana_url: str | None = None


@dataclass(frozen=True)
class Alert:
    """Each needs a heading in docs/alerts.md, and a firing and a silent case in prometheus/tests."""

    name: str
    promql: str
    hold: str  # how long the condition must last
    severity: Literal["critical", "warning"]
    summary: str  # a template: users' text comes in through $labels, and is never pasted in
    dashboard: str  # its uid


@dataclass(frozen=True)
class Recording:
    name: str
    promql: str
    labels: Mapping[str, str] = field(default_factory=dict)


Rule = Alert | Recording
