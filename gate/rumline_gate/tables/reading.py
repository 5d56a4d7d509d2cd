"""From paths to a table. A file's content tells its format; its name matters only inside a folder."""

import os
import re
import sys
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from rumline_core.errors import InputError, NotMeasuredError
from rumline_gate.lighthouse.reader import FailedRunError, NotAReportError, Run, read_run, report_files
from rumline_gate.lighthouse.scoring import OLDEST_MAJOR
from rumline_gate.tables.decoding import decode
from rumline_gate.tables.delimited import read_delimited
from rumline_gate.tables.documents import read_documents, sheet_from_documents, sheet_from_records
from rumline_gate.tables.results import sheet_from_pair_records, sheet_from_runs
from rumline_gate.tables.sheet import Sheet, Spelling
from rumline_gate.tables.table import Table

if TYPE_CHECKING:
    from rumline_gate.pairs.record import PairRecord

AnyPath = str | os.PathLike[str]

_TABLE_SUFFIXES = (".csv", ".tsv", ".jsonl", ".ndjson")
_JSON_START = re.compile(
    r'\s*(?:(?://|#)[^\n]*\n\s*)*(?:\{\s*(?:["\'}]|\w+:|$)|\[\s*(?:[\[\]{"]|$|(?:-?[0-9.eE+-]+|null|NaN)\s*[,\]]))'
)
_REPORT_VERSION = re.compile(r'"lighthouseVersion"\s*:\s*"([0-9]{1,4})')


def read_table(paths: AnyPath | Iterable[AnyPath], spelling: Spelling | None = None) -> Table:
    """Read files and folders into one table of at least one row. The path "-" is standard input."""
    reading = _Reading(spelling or Spelling())
    for path in map(Path, [paths] if isinstance(paths, str | os.PathLike) else paths):
        if os.path.isdir(path):  # noqa: PTH112 (Path's own test raises on a name that is too long)
            reading.add_folder(path)
        else:
            reading.add_file(path)
    return reading.table()


def table_from_rows(rows: Iterable[Mapping[str, object]], spelling: Spelling | None = None) -> Table:
    """A table of rows that a program holds."""
    return Table([sheet_from_records(enumerate(rows, 1), "the data", "row")], spelling or Spelling())


@dataclass
class _Reading:
    spelling: Spelling
    sheets: list[Sheet] = field(default_factory=list)
    runs: list[Run] = field(default_factory=list)
    records: list[tuple[Path, "PairRecord"]] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)
    skipped: list[str] = field(default_factory=list)
    files: dict[str, Path] = field(default_factory=dict)

    def add_folder(self, folder: Path) -> None:
        """Reports and records if there are any; else CSV and its kin; else JSON."""
        documents, tables = _files_under(folder)
        others = [path for path in documents if not self._add_result(path, self._text(path, []))]
        chosen: list[Path]
        if len(others) < len(documents):
            chosen, left_out = [], tables
        else:
            chosen, left_out = (tables, others) if tables else (others, [])
            if not chosen:
                raise InputError(f"{folder} holds no table, pair record or Lighthouse report")
        for path in chosen:
            self.add_file(path)
        if left_out:
            more = f" and {len(left_out) - 1} more" if len(left_out) > 1 else ""
            self.notices.append(f"left out {left_out[0]}{more}: the folder's other files are of another kind")

    def add_file(self, path: Path) -> None:
        if os.path.realpath(path) in self.files:
            return
        text = self._text(path, self.notices)
        if self._add_result(path, text):
            return
        self.files[os.path.realpath(path)] = path
        source = _source(path)
        if _JSON_START.match(text):
            self.sheets.append(sheet_from_documents(read_documents(text, source), source))
        else:
            self.sheets.append(read_delimited(text, source, self.notices))

    def table(self) -> Table:
        if self.runs:
            self.sheets.append(sheet_from_runs(self.runs, self.notices))
        if self.records:
            self.sheets.append(sheet_from_pair_records(self.records))
        if not self.sheets and self.skipped:
            raise NotMeasuredError(f"there is nothing usable to read: {self.skipped[0]}")
        if not self.sheets:
            raise InputError("name at least one file or folder")
        notices = (*self.notices, *(f"skipped {reason}" for reason in self.skipped))
        return Table(self.sheets, self.spelling, notices, tuple(self.files.values()))

    def _text(self, path: Path, notices: list[str]) -> str:
        try:
            data = sys.stdin.buffer.read() if str(path) == "-" else path.read_bytes()
        except OSError as error:
            raise InputError(f"cannot read {_source(path)}: {error.strerror}") from None
        return decode(data, _source(path), self.spelling.encoding, notices)

    def _add_result(self, path: Path, text: str) -> bool:
        """Take the file if it is a Lighthouse report or a pair record."""
        if os.path.realpath(path) in self.files:
            return '"lighthouseVersion"' in text or "rumline-pair-record" in text
        if not re.match(r"\s*\{", text):
            return False
        taken = self._add_report(path, text) or self._add_record(path, text)
        if taken:
            self.files[os.path.realpath(path)] = path
        return taken

    def _add_report(self, path: Path, text: str) -> bool:
        version = _REPORT_VERSION.search(text)
        if not version:
            return False
        if not path.is_file():
            raise InputError(
                f"{_source(path)} is a Lighthouse report; save it and name the file or its folder"
            )
        if int(version[1]) < OLDEST_MAJOR:
            self.skipped.append(
                f"{path}: it is from Lighthouse {version[1]}, and {OLDEST_MAJOR} or later is needed"
            )
            return True
        try:
            self.runs.append(read_run(path))
        except NotAReportError:
            return False
        except FailedRunError as error:
            self.skipped.append(str(error))
        return True

    def _add_record(self, path: Path, text: str) -> bool:
        if not re.search(r'"format"\s*:\s*"rumline-pair-record"', text):
            return False
        # Only here, since pydantic takes longer to import than most tables take to read.
        from rumline_gate.pairs.record import Refusal, decode_record

        try:
            record = decode_record(text.encode(), _source(path))
        except Refusal as error:
            raise InputError(str(error)) from None
        if record.problem:
            self.skipped.append(f"{path}: the run broke off: {record.problem.reason}")
        elif not any(series.head for series in record.series):
            self.skipped.append(f"{path}: the record has no samples")
        else:
            self.records.append((path, record))
        return True


def _source(path: Path) -> str:
    return "standard input" if str(path) == "-" else str(path).encode(errors="backslashreplace").decode()


def _files_under(folder: Path) -> tuple[list[Path], list[Path]]:
    """JSON files and other tables, with build 9 before build 10."""
    documents: list[Path] = []
    tables: list[Path] = []

    def refuse(error: OSError) -> None:
        raise InputError(f"cannot read {error.filename}: {error.strerror}")

    for parent, folders, names in os.walk(folder, onerror=refuse):
        folders[:] = [
            name
            for name in folders
            if name == ".lighthouseci" or not (name[0] == "." or name == "node_modules")
        ]
        documents += report_files(Path(parent))
        tables += [
            Path(parent, name)
            for name in names
            if name.lower().removesuffix(".gz").endswith(_TABLE_SUFFIXES) and not name.startswith((".", "~$"))
        ]
    return sorted(documents, key=_natural), sorted(tables, key=_natural)


def _natural(path: Path) -> str:
    return re.sub(r"[0-9]+", lambda digits: digits[0].zfill(20), str(path))
