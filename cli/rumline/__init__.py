"""Rumline's public Python API. The rumline_* packages are internal."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rumline_aggregator.analysis.counts import Candidate as Candidate
    from rumline_aggregator.analysis.counts import find_segments as find_segments
    from rumline_gate.pairs.judging.judgement import Judgement as Judgement
    from rumline_gate.pairs.judging.judgement import judge_pairs as judge_pairs
    from rumline_gate.score.api import build_score as build_score
    from rumline_gate.score.result import BuildScores as BuildScores
    from rumline_gate.stats.changes.detector import Change as Change
    from rumline_gate.stats.changes.detector import find_changes as find_changes

# Each name is imported on first use, so that `import rumline` and `rumline --help` stay instant.
_MODULES = {
    "Judgement": "rumline_gate.pairs.judging.judgement",
    "judge_pairs": "rumline_gate.pairs.judging.judgement",
    "Change": "rumline_gate.stats.changes.detector",
    "find_changes": "rumline_gate.stats.changes.detector",
    "Candidate": "rumline_aggregator.analysis.counts",
    "find_segments": "rumline_aggregator.analysis.counts",
    "BuildScores": "rumline_gate.score.result",
    "build_score": "rumline_gate.score.api",
}


def __getattr__(name: str) -> object:
    if name not in _MODULES:
        raise AttributeError(f"module 'rumline' has no attribute {name!r}")
    return getattr(import_module(_MODULES[name]), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *_MODULES})
