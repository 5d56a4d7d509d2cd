"""Samples from two shell commands: their wall time, or a number that they print."""

import math
import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

from rumline_gate.pairs.measuring.harness import Sample
from rumline_gate.pairs.measuring.interruption import Interruption
from rumline_gate.pairs.measuring.shell import running
from rumline_gate.pairs.metrics import PRINTED, WALL
from rumline_gate.pairs.record import Refusal, SideName
from rumline_gate.tables.units import parse_unit

_COLOUR = re.compile(r"\x1b\[[0-9;]*m")
# Digits inside a word, as in "p95", belong to the label.
_NUMBER = re.compile(r"(?<![\w.])[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?", re.ASCII)


@dataclass(frozen=True)
class Command:
    line: str
    folder: Path
    address: str | None = None  # of the side's site, if it has one


class CommandSampler:
    def __init__(
        self,
        commands: Mapping[SideName, Command],
        printed: bool,
        timeout_ms: int,
        interruption: Interruption,
    ) -> None:
        self._commands = commands
        self._printed = printed
        self._timeout_ms = timeout_ms
        self._interruption = interruption

    def sample(self, side: SideName, scenario: str, expected: Collection[str]) -> Sample:
        command, variables = self._commands[side], {"RUMLINE_GATE_SIDE": str(side)}
        if command.address:
            variables["RUMLINE_GATE_URL"] = command.address
            if port := urlsplit(command.address).port:
                variables["PORT"] = str(port)
        with running(command.line, command.folder, variables) as job:
            if fault := job.finish(self._timeout_ms, self._interruption):
                raise Refusal("command-failed", f"the {side} command {fault}")
            if not self._printed:
                return Sample({WALL: round(job.wall_ms, 3)})
            value, unit = read_printed(side, next(reversed(job.printed()), ""))
            return Sample({PRINTED: value}, unit)


def read_printed(side: str, line: str) -> tuple[float, str]:
    """The line's only number, and its unit. Times and rates are converted, as tools switch units."""
    line = _COLOUR.sub("", line)
    numbers = list(_NUMBER.finditer(line))
    if len(numbers) != 1 or re.search(r"\.\d+\.\d", line) or not math.isfinite(value := float(numbers[0][0])):
        raise Refusal(
            "no-number",
            f"the last line of the {side} command must hold exactly one number, not '{line}'",
        )
    unit = next(iter(re.findall(r"^\s*((?:[^\W\d]|/)+(?: per \w+)?)", line[numbers[0].end() :])), "")
    known = parse_unit(unit)
    return (
        (value * known.factor, known.base)
        if known and (known.base == "ms" or known.higher_is_better)
        else (value, unit)
    )
