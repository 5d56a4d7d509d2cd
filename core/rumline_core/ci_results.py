"""What a CI tool tells the server of one result. This is both the wire format and the stored one."""

import hashlib
from typing import Annotated, Literal, get_args

import orjson
from pydantic import AfterValidator, BaseModel, ConfigDict, Field, ValidationError

from rumline_core.errors import InputError
from rumline_core.text import printable, quoted
from rumline_core.verdicts import Verdict

FORMAT = 1
PATH = "/api/ci/results"
NO_APP = "(none)"
DEFAULT_SUITE = "default"

MAX_BYTES = 256 << 10
MAX_ITEMS = 50  # figures, and regressions, in one result
LABEL_LENGTH = 64
NAME_LENGTH = 200
HEADLINE_LENGTH = 500
LINK_LENGTH = 500
LINK_PATTERN = r"^https?://[!-~]+$"

Tool = Literal["gate", "lighthouse", "score", "changes"]
FigureKind = Literal["gate_change", "lighthouse_score", "lighthouse_difference", "build_score"]
TOOLS: tuple[Tool, ...] = get_args(Tool)
VERDICTS: tuple[Verdict, ...] = get_args(Verdict)


def _plain(text: str) -> str:
    if printable(text) != text:
        raise ValueError("it holds a control character")
    return text


Label = Annotated[str, Field(min_length=1, max_length=LABEL_LENGTH), AfterValidator(_plain)]
Name = Annotated[str, Field(max_length=NAME_LENGTH), AfterValidator(_plain)]


class _Model(BaseModel):
    # Unknown fields are dropped, so that a newer tool can push to an older server.
    model_config = ConfigDict(frozen=True, strict=True, allow_inf_nan=False, extra="ignore")


class Figure(_Model):
    kind: FigureKind
    subject: Name  # a metric, a page or a platform
    value: float
    low: float | None = None
    high: float | None = None


class Regression(_Model):
    series: Name
    commit: Name | None = None
    change: float | None = None  # relative: 0.1 is 10% more


class CiResult(_Model):
    format: Literal[1]
    tool: Tool
    app: Label = NO_APP
    suite: Label = DEFAULT_SUITE
    headline: Annotated[str, Field(max_length=HEADLINE_LENGTH), AfterValidator(_plain)]
    verdict: Verdict | None = None
    figures: Annotated[tuple[Figure, ...], Field(max_length=MAX_ITEMS)] = ()
    open_regressions: Annotated[int, Field(ge=0, le=10**9)] | None = None  # more than are listed, maybe
    regressions: Annotated[tuple[Regression, ...], Field(max_length=MAX_ITEMS)] = ()
    commit: Name | None = None
    branch: Name | None = None
    link: Annotated[str, Field(max_length=LINK_LENGTH, pattern=LINK_PATTERN)] | None = None
    pull_request: bool = False
    fingerprint: Name | None = None  # of all that the tool found, and of the CI attempt

    @property
    def id(self) -> str:
        """Equal results have one id. Defaults are left out, so that a new field changes no id."""
        canonical = orjson.dumps(self.model_dump(exclude_defaults=True), option=orjson.OPT_SORT_KEYS)
        return hashlib.sha256(canonical).hexdigest()[:32]


def parse_result(body: bytes | str) -> CiResult:
    try:
        return CiResult.model_validate_json(body)
    except ValidationError as error:
        first = error.errors()[0]
        if first["loc"] == ("format",):
            raise InputError(
                f"the result's format must be {FORMAT}, the only one this server knows"
            ) from None
        where = quoted(".".join(map(str, first["loc"]))) if first["loc"] else "body"
        raise InputError(f"the result's {where} is not valid: {first['msg']}") from None
