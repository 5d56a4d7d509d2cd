"""Judging stored samples, after asking whether they answer the question that is being asked."""

import os
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from rumline_core.errors import InputError
from rumline_core.text import quoted
from rumline_gate.pairs.config import GateConfig
from rumline_gate.pairs.judging.doubts import heeding_doubts
from rumline_gate.pairs.judging.pair_tables import PairColumns, read_pairs
from rumline_gate.pairs.judging.result import GateResult, percent
from rumline_gate.pairs.judging.verdict import judge_series
from rumline_gate.pairs.measuring.harness import BROWSER, REVISIONS
from rumline_gate.pairs.metrics import gated_keys, matches_any
from rumline_gate.pairs.record import FORMAT, PairRecord, RecordedMetric, Refusal, read_record
from rumline_gate.pairs.transfers import explanation
from rumline_gate.tables import Spelling

_COMMIT_VARIABLES = ("GITHUB_SHA", "CI_COMMIT_SHA")
_COMMIT = re.compile("[0-9a-f]{7,64}")
_JSON_START = re.compile(rb"(\xef\xbb\xbf|\xff\xfe|\xfe\xff)?[\s\x00]*(\{|$)")


@dataclass(frozen=True)
class Commit:
    sha: str
    origin: str  # the flag or variable that named it


def expected_commit(flag: str | None) -> Commit | None:
    """The commit that CI is building."""
    named = [("--commit", flag)] if flag is not None else []
    named += [(variable, os.environ[variable]) for variable in _COMMIT_VARIABLES if os.environ.get(variable)]
    if not named:
        return None
    origin, sha = named[0]
    if not _COMMIT.fullmatch(sha.strip().lower()):
        raise InputError(f"{origin} must be a commit's hash of at least 7 digits, not {quoted(sha)}")
    return Commit(sha.strip().lower(), origin)


def check_file(
    path: Path,
    config: GateConfig,
    config_file: Path | None,
    commit: Commit | None,
    spelling: Spelling,
    columns: PairColumns,
    notify: Callable[[str], None],
) -> GateResult:
    record = None
    try:
        if _is_table(path):
            if commit and commit.origin == "--commit":
                raise Refusal(
                    "other-commit", f"{path} is a table, which names no commit to compare with --commit"
                )
            series = _chosen(read_pairs(path, spelling, columns, notify), config)
            return _judge(series, config, config.protocol.max_pairs)
        record = read_record(path)
        _refuse_other_harness(record)
        _refuse_other_commit(record, commit)
        if config_file:
            _refuse_other_scenarios(record, config, config_file)
        return judge_record(record, config)
    except Refusal as refusal:
        return GateResult.refused(refusal, config.tolerance, record)


def judge_record(record: PairRecord, config: GateConfig) -> GateResult:
    """The tolerance is the caller's and never the record's, so a record cannot vouch for itself."""
    try:
        if record.problem:
            raise Refusal(record.problem.code, record.problem.reason)
        series = [config.with_step_floor(one) for one in _chosen(record.series, config)]
        for one in series:
            if one.gated and not len(one.base) == len(one.head) == len(record.order):
                counts = (
                    f"{len(one.base)} base and {len(one.head)} head samples for {len(record.order)} pairs"
                )
                raise Refusal("missing-samples", f"{one.key} has {counts}")
        result = _judge(series, config, record.rule.max_pairs)
    except Refusal as refusal:
        return GateResult.refused(refusal, config.tolerance, record)

    warnings = [*result.warnings, *record.warnings]
    if record.head.dirty:
        warnings.append("The head had changes that are not committed.")
    if abs(record.rule.tolerance - config.tolerance) > 1e-9:
        warnings.append(
            f"The run had a tolerance of {percent(record.rule.tolerance)}; "
            f"this verdict is for {percent(config.tolerance)}."
        )
    reason, worst = result.reason, result.metrics[0]
    if record.stopped == "budget" and result.verdict == "inconclusive":
        reason += "; the time budget ran out"
    if result.verdict == "fail":
        transfers = [one for one in record.transfers if one.scenario == worst.series.scenario]
        reason += explanation(transfers, worst.worsening * worst.base_median)
    return replace(result, reason=reason, warnings=tuple(warnings), record=record)


def _chosen(series: Sequence[RecordedMetric], config: GateConfig) -> list[RecordedMetric]:
    """What the settings say about gating comes before what is stored."""
    gated = gated_keys(config.gate, [(one.scenario, one.metric) for one in series]) if config.gate else None
    limits_stated = "absolute_tolerance" in config.model_fields_set
    return [
        one.model_copy(
            update={
                "gated": one.gated if gated is None else (one.scenario, one.metric) in gated,
                "absolute_tolerance": config.absolute_tolerance_of(one.scenario, one.metric)
                if limits_stated
                else one.absolute_tolerance,
                "higher_is_better": one.higher_is_better
                or matches_any(config.higher_is_better, one.scenario, one.metric),
            }
        )
        for one in series
    ]


def _refuse_other_harness(record: PairRecord) -> None:
    name, revision = record.harness.name, record.harness.revision
    if REVISIONS.get(name) != revision:
        supported = ", ".join(f"{known} {number}" for known, number in REVISIONS.items())
        raise Refusal(
            "other-harness",
            f"the record was made by the harness {quoted(name)} {revision}; this Rumline has {supported}",
        )


def _refuse_other_commit(record: PairRecord, commit: Commit | None) -> None:
    measured = (record.head.commit or "").lower()
    if commit and not (
        _COMMIT.fullmatch(measured) and (measured.startswith(commit.sha) or commit.sha.startswith(measured))
    ):
        made = (
            f"was made for commit {measured[:12]}"
            if measured
            else "names no commit (see `gate run --commit`)"
        )
        raise Refusal("other-commit", f"the record {made}, but {commit.origin} is {commit.sha[:12]}")


def _refuse_other_scenarios(record: PairRecord, config: GateConfig, file: Path) -> None:
    if record.harness.name != BROWSER:
        if "scenarios" in config.model_fields_set:
            raise Refusal("other-harness", f"the record is of two commands, but {file} has browser scenarios")
        return
    if record.fingerprint != config.fingerprint():
        raise Refusal("other-scenarios", f"the record was made for other scenarios than those in {file}")
    for name, wanted in config.protocol.conditions(only_stated=True).items():
        if record.conditions.get(name) != wanted:
            raise Refusal(
                "other-scenarios",
                f"the record was made with {name} = {record.conditions.get(name)}, but {file} says {wanted}",
            )


def _is_table(path: Path) -> bool:
    """Whatever is in doubt goes to the record's reader, which names the fault."""
    try:
        if not path.is_file():
            return path.is_fifo() and path.suffix != ".json"
        with path.open("rb") as file:
            start = file.read(4096)
    except OSError:
        return False
    if path.suffix.lower() in (".csv", ".tsv", ".jsonl", ".ndjson"):
        return FORMAT.encode() not in start
    return path.suffix.lower() != ".json" and not _JSON_START.match(start)


def _judge(series: Sequence[RecordedMetric], config: GateConfig, max_pairs: int) -> GateResult:
    result = judge_series(series, config.tolerance, max_pairs)
    rows = max(len(one.base) for one in series)
    if result.verdict == "inconclusive" and rows > max_pairs:
        result = replace(
            result, reason=f"{result.reason}; --max-pairs would let more of the {rows} pairs count"
        )
    return heeding_doubts(result)
