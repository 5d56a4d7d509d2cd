"""The ledger: the changes that have been seen, so that each keeps its id and is announced once."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Literal

import orjson
from pydantic import BaseModel, ConfigDict, ValidationError

from rumline_core.errors import InputError
from rumline_core.reports.files import write_file
from rumline_core.text import quoted
from rumline_gate.stats.changes.detector import Status
from rumline_gate.stats.changes.kinds import Direction, Kind

FORMAT = "rumline-change-ledger"
VERSION = 1


class _Stored(BaseModel):
    # Fields that a later release adds are kept, not lost.
    model_config = ConfigDict(frozen=True, extra="allow", allow_inf_nan=False)


class Anchor(_Stored):
    """A point, described in every way that may survive a backfill or a trimmed history."""

    index: int
    commit: str | None
    time_ms: int | None
    values: list[float]
    """The point's value and the next few."""


class LedgerEntry(_Stored):
    id: str
    series: str
    status: Status
    kind: Kind
    direction: Direction
    start: Anchor
    end: Anchor
    points_earlier: int
    points_later: int
    """With `points_earlier`, how far from `start` the change may plausibly lie."""
    figure: str
    before: float
    after: float
    magnitude: float
    relative: bool
    evidence: float
    announced: bool
    finding: str | None = None
    """The id of the finding that it was last a member of."""


class _Ledger(_Stored):
    format: Literal["rumline-change-ledger"]
    version: Literal[1]
    changes: list[LedgerEntry]


def read_ledger(path: Path) -> list[LedgerEntry]:
    """No file is an empty ledger. A damaged one is an error: starting afresh would announce all again."""
    try:
        data = path.read_bytes()
    except FileNotFoundError:
        return []
    except OSError as error:
        raise InputError(f"cannot read the ledger {path}: {error.strerror}") from None
    if not data.strip():
        return []
    advice = "restore it, or remove it to have every change announced again"
    try:
        document = orjson.loads(data.removeprefix(b"\xef\xbb\xbf"))
    except orjson.JSONDecodeError as error:
        raise InputError(f"the ledger {path} is not JSON (line {error.lineno}); {advice}") from None
    if not isinstance(document, dict) or document.get("format") != FORMAT:
        raise InputError(f"{path} is not a ledger of changes; name another file with --ledger")
    if document.get("version") != VERSION:
        raise InputError(
            f"the ledger {path} has version {quoted(document.get('version'))} and this release reads "
            f"{VERSION}; upgrade Rumline"
        )
    try:
        return _Ledger.model_validate(document).changes
    except ValidationError as error:
        fault = error.errors()[0]
        place = ".".join(map(str, fault["loc"]))
        raise InputError(f"the ledger {path} is damaged at {place}: {fault['msg']}; {advice}") from None


def write_ledger(path: Path, entries: Sequence[LedgerEntry]) -> None:
    ordered = sorted(entries, key=lambda entry: (entry.series, entry.start.index, entry.id))
    document = {"format": FORMAT, "version": VERSION, "changes": [entry.model_dump() for entry in ordered]}
    write_file(path, orjson.dumps(document, option=orjson.OPT_INDENT_2 | orjson.OPT_APPEND_NEWLINE).decode())


@contextmanager
def locked(path: Path | None) -> Iterator[None]:
    """Two jobs that share a ledger take turns. The folder is locked, since the file is replaced."""
    if path is None or os.name != "posix":
        yield
        return
    import fcntl

    folder = Path(os.path.realpath(path)).parent
    try:
        folder.mkdir(parents=True, exist_ok=True)
        handle = os.open(folder, os.O_RDONLY)
    except OSError as error:
        raise InputError(f"cannot open the ledger's folder {folder}: {error.strerror}") from None
    try:
        with suppress(OSError):  # some network file systems have no locks
            fcntl.flock(handle, fcntl.LOCK_EX)
        yield
    finally:
        os.close(handle)
