"""rumline-gate.toml: the tolerance, the scenarios and the protocol. It never holds a measurement."""

import difflib
import hashlib
import json
import math
import os
from collections.abc import Callable
from pathlib import Path
from statistics import median
from typing import Annotated, Any, Literal, Self
from urllib.parse import quote

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
    model_validator,
)

from rumline_core.clock import MINUTE_MS, SECOND_MS, parse_span_ms
from rumline_core.errors import InputError
from rumline_core.settings.loading import read_toml
from rumline_core.text import quoted
from rumline_gate.pairs.judging.judgement import DEFAULT_MAX_PAIRS, DEFAULT_TOLERANCE
from rumline_gate.pairs.metrics import STEP, matches
from rumline_gate.pairs.record import RecordedMetric
from rumline_gate.stats.sequential import MAX_PAIRS, MIN_PAIRS

DEFAULT_FILE = Path("rumline-gate.toml")
_SCRIPT_SUFFIXES = (".py", ".js", ".mjs", ".cjs", ".ts", ".mts")


def parse_tolerance(value: object) -> float:
    text = str(value).strip()
    try:
        number = float(text.removesuffix("%"))
    except ValueError:
        number = math.nan
    # A bare 8 would be 800%, and a gate that never fails.
    if not 0 <= number < (math.inf if text.endswith("%") else 1):
        raise InputError("it must be a fraction below 1 or a percentage, such as 0.08 or 8%")
    return number / 100 if text.endswith("%") else number


def _between_slashes(path: str) -> str:
    return f"/{quote(path.strip('/'), safe='/%')}/".replace("//", "/")


_Words = Annotated[str, Field(min_length=1, pattern=r"^[^\x00]*$")]
_SpanMs = Annotated[int, BeforeValidator(lambda value: parse_span_ms(str(value), "it"))]
_Pixels = Annotated[int, Field(ge=100, le=10_000)]


class _Table(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", strict=True, allow_inf_nan=False)


class Step(_Table):
    click: _Words | None = None
    fill: _Words | None = None
    text: str | None = None
    text_env: _Words | None = None  # the variable that holds the text, which is a secret
    press: _Words | None = None
    wait_for: _Words | None = None
    name: _Words | None = None

    @model_validator(mode="after")
    def _one_action(self) -> Self:
        if len(self._inputs) > 1 or not (self._inputs or self.wait_for):
            raise ValueError("a step has one of click, fill and press, or wait_for, or both")
        if (self.text is not None) + (self.text_env is not None) != (self.fill is not None):
            raise ValueError("fill goes together with one of text and text_env")
        return self

    @property
    def _inputs(self) -> list[str]:
        inputs = {"click": self.click, "fill": self.fill, "press": self.press}
        return [f"{verb} {what}" for verb, what in inputs.items() if what]

    @property
    def has_input(self) -> bool:
        return bool(self._inputs)

    @property
    def target(self) -> str | None:
        return self.click or self.fill

    @property
    def label(self) -> str:
        return self.name or ", ".join(
            [*self._inputs, *([f"wait for {self.wait_for}"] if self.wait_for else [])]
        )

    def typed(self) -> str:
        return os.environ[self.text_env] if self.text_env else self.text or ""


class Actions(_Table):
    """A page load, and what is done after it."""

    path: str = ""
    steps: list[Step] = []
    script: _Words | None = None

    def timed_steps(self) -> list[Step]:
        """An input and the wait that follows it are one step."""
        steps: list[Step] = []
        for step in self.steps:
            if steps and not step.has_input and not steps[-1].wait_for:
                before = steps.pop()
                step = before.model_copy(update={"wait_for": step.wait_for, "name": step.name or before.name})
            steps.append(step)
        return steps

    @model_validator(mode="after")
    def _known_language(self) -> Self:
        if self.script and not self.script.endswith(_SCRIPT_SUFFIXES):
            raise ValueError(f"a script's name must end in one of {', '.join(_SCRIPT_SUFFIXES)}")
        return self

    @model_validator(mode="after")
    def _stays_on_its_side(self) -> Self:
        if self.path.lower().startswith(("http:", "https:", "//")):
            raise ValueError("path must be a path such as /inbox, as each side has its own address")
        return self


class Scenario(Actions):
    name: _Words


class Setup(Actions):
    """Run once on each side, and not measured."""

    storage_state: _Words | None = None
    saved_at: Annotated[str, Field(pattern=r"^https?://[\w.:-]+(/|$)")] | None = None


class Site(_Table):
    """How a checkout becomes a site."""

    build: _Words | None = None
    serve: _Words | None = None
    dir: _Words | None = None
    fallback: _Words | None = None
    base_path: Annotated[_Words, AfterValidator(_between_slashes)] | None = None
    tags: _Words | None = None
    build_timeout_ms: _SpanMs = Field(default=30 * MINUTE_MS, alias="build_timeout")

    @model_validator(mode="after")
    def _one_server(self) -> Self:
        if self.serve and self.dir:
            raise ValueError("give serve or dir, not both")
        if self.dir and Path(self.dir).is_absolute():
            raise ValueError("dir must be relative, as each side has its own")
        return self


class Protocol(_Table):
    max_pairs: int = Field(default=DEFAULT_MAX_PAIRS, ge=MIN_PAIRS, le=MAX_PAIRS)
    budget_ms: _SpanMs = Field(default=10 * MINUTE_MS, alias="budget")
    timeout_ms: _SpanMs = Field(default=60 * SECOND_MS, alias="timeout")
    cpu_slowdown: float = Field(default=1.0, ge=1, le=20)
    network: Literal["none", "fast-4g", "slow-4g", "3g"] = "none"
    viewport: list[_Pixels] = Field(default=[1280, 720], min_length=2, max_length=2)
    settle_ms: int = Field(default=300, ge=0, le=60_000)
    block: list[_Words] = []

    def conditions(self, *, only_stated: bool = False) -> dict[str, Any]:
        """The settings that change what a browser's samples mean."""
        names = {"cpu_slowdown", "network", "viewport", "settle_ms", "block"}
        return self.model_dump(include=names, exclude_unset=only_stated)


class GateConfig(_Table):
    tolerance: Annotated[float, BeforeValidator(parse_tolerance)] = DEFAULT_TOLERANCE
    gate: list[_Words] | None = Field(default=None, min_length=1)
    absolute_tolerance: dict[str, Annotated[float, Field(gt=0)]] = {}
    higher_is_better: list[_Words] = []
    step_floor_ms: float = Field(default=50, ge=0)
    secrets: list[_Words] = []
    site: Site = Site()
    setup: Setup | None = None
    protocol: Protocol = Protocol()
    scenarios: list[Scenario] = Field(default=[Scenario(name="home")], alias="scenario", min_length=1)

    @model_validator(mode="after")
    def _distinct_names(self) -> Self:
        names = [scenario.name for scenario in self.scenarios]
        if twice := next((name for name in names if names.count(name) > 1), None):
            raise ValueError(f"two scenarios are named {quoted(twice)}")
        return self

    def absolute_tolerance_of(self, scenario: str, metric: str) -> float | None:
        found = (
            limit for pattern, limit in self.absolute_tolerance.items() if matches(pattern, scenario, metric)
        )
        return next(found, None)

    def with_step_floor(self, series: RecordedMetric) -> RecordedMetric:
        """A step whose tolerance is less than the floor is judged by its difference, against the floor."""
        # The first samples only, so that the choice is the same at every look.
        first = [value for value in series.base[:MIN_PAIRS] if value is not None]
        is_short = (
            series.metric.startswith(STEP) and first and self.tolerance * median(first) < self.step_floor_ms
        )
        if not is_short or series.absolute_tolerance or not self.step_floor_ms:
            return series
        return series.model_copy(update={"absolute_tolerance": self.step_floor_ms})

    @property
    def actions(self) -> list[Actions]:
        return [*self.scenarios, *([self.setup] if self.setup else [])]

    @property
    def secret_variables(self) -> list[str]:
        return [
            *self.secrets,
            *(step.text_env for one in self.actions for step in one.steps if step.text_env),
        ]

    def fingerprint(self) -> str:
        """Stored in records. Defaults are left out, so that a new option does not void older ones."""
        scenarios = sorted(self.scenarios, key=lambda scenario: scenario.name)
        parts = [*scenarios, *([self.setup] if self.setup else [])]
        return fingerprint_of([part.model_dump(exclude_defaults=True) for part in parts])


def fingerprint_of(description: object) -> str:
    return hashlib.sha256(json.dumps(description, sort_keys=True).encode()).hexdigest()[:16]


def find_config(path: Path | None) -> Path | None:
    return path or (DEFAULT_FILE if DEFAULT_FILE.exists() else None)


def load_config(path: Path | None, flags: dict[str, Any] | None = None) -> GateConfig:
    """`flags` are keyed like `protocol.max_pairs`; None means not given."""
    values = read_toml(path) if path else {}
    _validate(values, lambda name: f"{name} in {path}")
    given = {name: value for name, value in (flags or {}).items() if value is not None}
    for name, replaced in (("serve", "dir"), ("dir", "serve")):
        if f"site.{name}" in given:
            values.get("site", {}).pop(replaced, None)
    for name, value in given.items():
        table, _, key = name.rpartition(".")
        (values.setdefault(table, {}) if table else values)[key] = value
    return _validate(
        values, lambda name: "--" + name.rpartition(".")[2].replace("_", "-") if name in given else name
    )


def _validate(values: dict[str, Any], place: Callable[[str], str]) -> GateConfig:
    try:
        return GateConfig.model_validate(values)
    except ValidationError as error:
        problem = min(error.errors(), key=lambda problem: problem["type"] != "extra_forbidden")
    name = "".join(f"[{part + 1}]" if isinstance(part, int) else f".{part}" for part in problem["loc"])[1:]
    if problem["type"] == "extra_forbidden":
        prefixes: dict[str, type[_Table]] = {
            "": GateConfig,
            "site.": Site,
            "protocol.": Protocol,
            "setup.": Setup,
            "scenario.": Scenario,
            "steps.": Step,
        }
        known = {
            field.alias or key: prefix
            for prefix, table in prefixes.items()
            for key, field in table.model_fields.items()
        }
        close = difflib.get_close_matches(str(problem["loc"][-1]), known, n=1, cutoff=0.7)
        hint = f"; did you mean {known[close[0]]}{close[0]}?" if close else ""
        raise InputError(f"unknown setting {place(name)}{hint}")
    reason = problem["msg"].removeprefix("Value error, ")
    if name == "scenario" and isinstance(problem["input"], dict):
        reason = "write [[scenario]], with two brackets"
    shown = "" if isinstance(problem["input"], dict) else f" ({quoted(problem['input'])})"
    raise InputError(f"bad setting {place(name or 'scenario')}{shown}: {reason[0].lower()}{reason[1:]}")
