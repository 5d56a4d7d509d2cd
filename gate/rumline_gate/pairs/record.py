"""The pair record: what one run of the gate measured, and under which conditions. It holds no verdict.

This is a stored format. Fields may be added with a default; any other change needs a new version.
"""

import json
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from rumline_core.errors import NotMeasuredError
from rumline_core.text import quoted
from rumline_gate.tables.files import MAX_FILE_BYTES

FORMAT = "rumline-pair-record"
VERSION = 1

SideName = Literal["base", "head"]


class Refusal(NotMeasuredError):
    """Why there is no verdict. `code` is for programs, and comes from the list in docs/gate.md."""

    def __init__(self, code: str, reason: str) -> None:
        super().__init__(reason)
        self.code = code


class _Stored(BaseModel):
    model_config = ConfigDict(frozen=True, strict=True, ser_json_inf_nan="constants")


class Harness(_Stored):
    """What took the samples. `revision` rises whenever a change makes them mean something else."""

    name: str
    revision: int
    rumline: str = ""


class RecordedBuild(_Stored):
    source: str  # the URL, folder, git ref or command
    commit: str | None = None
    dirty: bool = False  # tracked files differed from the commit


class Machine(_Stored):
    system: str = ""
    processor: str = ""
    cores: int | None = None


class RecordedRule(_Stored):
    """The stopping rule's settings during the run."""

    tolerance: float = Field(ge=0, allow_inf_nan=False)
    max_pairs: int = Field(ge=1, le=1000)


class RecordedProblem(_Stored):
    """What broke the run off."""

    code: str
    reason: str


class RecordedMetric(_Stored):
    """One metric of one scenario. Item i of each side is pair i; None is a sample that was not had."""

    scenario: str
    metric: str
    unit: str = "ms"
    gated: bool = False
    higher_is_better: bool = False
    stage_of: str | None = None  # for a stage, the metric of its total
    absolute_tolerance: float | None = Field(default=None, gt=0, allow_inf_nan=False)
    base: list[float | None] = []
    head: list[float | None] = []

    @property
    def key(self) -> str:
        """The name in reports, such as `inbox/lcp`."""
        return f"{self.scenario}/{self.metric}" if self.scenario else self.metric


class Amount(_Stored):
    """Medians over a side's samples. `ms` is the time of the longest of the requests."""

    requests: int
    bytes: int
    ms: float = Field(default=0, allow_inf_nan=False)


class Transfer(_Stored):
    """What one scenario fetched from one address."""

    scenario: str
    type: str
    name: str
    base: Amount
    head: Amount
    slower_share: float = 0  # of the pairs, in which it took longer on the head

    @property
    def added_bytes(self) -> int:
        return self.head.bytes - self.base.bytes

    @property
    def added_ms(self) -> float:
        return self.head.ms - self.base.ms


class PairRecord(_Stored):
    format: str = FORMAT
    version: int = VERSION
    created: str  # ISO 8601, UTC
    harness: Harness
    fingerprint: str  # of the scenarios, or of the commands
    conditions: dict[str, Any] = {}  # throttling and the like
    rule: RecordedRule
    seed: int
    order: list[SideName]  # the side that went first in each pair
    base: RecordedBuild
    head: RecordedBuild
    browser: str | None = None
    machine: Machine = Machine()
    stopped: str = ""  # clear, max-pairs, budget or problem
    problem: RecordedProblem | None = None
    warnings: list[str] = []
    series: list[RecordedMetric] = []
    transfers: list[Transfer] = []

    def to_json(self) -> str:
        usual = {at: {"higher_is_better"} for at, one in enumerate(self.series) if not one.higher_is_better}
        return self.model_dump_json(indent=1, exclude={"series": usual}) + "\n"


def is_record(document: object) -> bool:
    """Whether parsed JSON says that it is a pair record, of any version."""
    return isinstance(document, dict) and document.get("format") == FORMAT


def read_record(path: Path) -> PairRecord:
    """Raises Refusal. The samples are as stored: they may be missing, not finite or not positive."""
    try:
        with path.open("rb") as file:
            raw = file.read(MAX_FILE_BYTES + 1)
    except FileNotFoundError:
        raise Refusal("no-record", f"there is no pair record at {path}") from None
    except OSError as error:
        raise Refusal("unreadable", f"cannot read {path}: {error.strerror}") from None
    if len(raw) > MAX_FILE_BYTES:
        raise Refusal("unreadable", f"{path} is over the limit of {MAX_FILE_BYTES // 10**6} MB")
    return decode_record(raw, str(path))


def decode_record(raw: bytes, origin: str) -> PairRecord:
    try:
        # Not orjson: it refuses NaN, which deserves the reason that names the sample.
        document = json.loads(raw)
    except (ValueError, RecursionError) as error:
        raise Refusal("unreadable", f"{origin} is not valid JSON: {error}") from None
    return parse_record(document, origin)


def parse_record(document: Any, origin: str) -> PairRecord:
    """A record from parsed JSON. `origin` names it in messages."""
    if not is_record(document):
        raise Refusal("unreadable", f"{origin} is not a pair record; `rumline gate run` writes one")
    version = document.get("version")
    if type(version) is not int or version != VERSION:
        raise Refusal(
            "unknown-version",
            f"{origin} has format version {quoted(version)}, and this Rumline reads version {VERSION}",
        )
    try:
        return PairRecord.model_validate(document)
    except ValidationError as error:
        problem = error.errors()[0]
        place = ".".join(map(str, problem["loc"]))
        raise Refusal("unreadable", f"{origin} is damaged at {place}: {problem['msg'].lower()}") from None
