"""From paths to a table. A file's content tells its format; its name matters only inside a folder."""

import os
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from rumline_core.errors import InputError, NotMeasuredError
from rumline_gate.formats import lighthouse
from rumline_gate.formats.folders import files_under
from rumline_gate.formats.pair_record import read_record
from rumline_gate.formats.result import Result
from rumline_gate.formats.rows import sheet_from_results
from rumline_gate.lighthouse.reader import FailedRunError, Run
from rumline_gate.tables.delimited import read_delimited
from rumline_gate.tables.documents import read_documents, sheet_from_documents, sheet_from_records
from rumline_gate.tables.files import read_text, source_name
from rumline_gate.tables.names import is_known
from rumline_gate.tables.sheet import Sheet, Spelling
from rumline_gate.tables.table import Table

AnyPath = str | os.PathLike[str]


def read_table(
    paths: AnyPath | Iterable[AnyPath], spelling: Spelling | None = None, named: Iterable[str | None] = ()
) -> Table:
    """Read files and folders into one table of at least one row. The path "-" is standard input.

    `named` are the columns that the user asks for. With a tool's own field among them, its file is
    read as plain JSON.
    """
    inputs = _Inputs(spelling or Spelling(), all(map(is_known, filter(None, named))))
    for path in map(Path, [paths] if isinstance(paths, str | os.PathLike) else paths):
        # Path's own test raises on a name that is too long.
        add = inputs.add_folder if os.path.isdir(path) else inputs.add_file  # noqa: PTH112
        try:
            add(path)
        except MemoryError:
            raise InputError(f"{source_name(path)} does not fit in memory; leave out old runs") from None
    return inputs.table()


def table_from_rows(rows: Iterable[Mapping[str, object]], spelling: Spelling | None = None) -> Table:
    """A table of rows that a program holds."""
    return Table([sheet_from_records(enumerate(rows, 1), "the data", "row")], spelling or Spelling())


@dataclass
class _Inputs:
    spelling: Spelling
    knows_tools: bool
    sheets: list[Sheet] = field(default_factory=list)
    reports: list[Run] = field(default_factory=list)
    failed_reports: dict[Path, FailedRunError] = field(default_factory=dict)
    records: dict[Path, list[Result]] = field(default_factory=dict)
    results: dict[Path, list[Result]] = field(default_factory=dict)
    notices: list[str] = field(default_factory=list)
    skipped: list[str] = field(default_factory=list)
    files: dict[str, Path] = field(default_factory=dict)

    def add_folder(self, folder: Path) -> None:
        """Reports and records, if any; else CSV and its kin; else tools' results; else other JSON."""
        documents, tables = files_under(folder)
        if not documents and not tables:
            raise InputError(f"{folder} holds no table, benchmark result, pair record or Lighthouse report")
        others = [path for path in documents if not self._add_report_or_record(path, self._text(path, []))]
        if len(others) < len(documents):
            chosen, left_out = [], tables
        elif tables:
            chosen, left_out = tables, others
        else:
            rest = [path for path in others if not self._add_results(path, self._documents(path))]
            plain = [path for path in rest if path.suffix != ".js"] or rest
            chosen, left_out = ([], rest) if len(rest) < len(others) else (plain, [])
        for path in chosen:
            self.add_file(path)
        if left_out:
            more = f" and {len(left_out) - 1} more" if len(left_out) > 1 else ""
            self.notices.append(f"left out {left_out[0]}{more}: the folder's other files are of another kind")

    def add_file(self, path: Path) -> None:
        if os.path.realpath(path) in self.files:
            return
        text, source = self._text(path, self.notices), source_name(path)
        if self._add_report_or_record(path, text):
            return
        lighthouse.refuse_other_shapes(text, source)
        if not (documents := read_documents(text, source)):
            self.sheets.append(read_delimited(text, source, self.notices))
        elif not self._add_results(path, documents):
            self.sheets.append(sheet_from_documents(documents, source))
        self.files[os.path.realpath(path)] = path

    def table(self) -> Table:
        kinds = {
            "the Lighthouse reports": lighthouse.results_of(self.reports, self.failed_reports, self.notices),
            "the pair records": dict(sorted(self.records.items(), key=lambda record: record[1][0].time)),
            "the benchmark results": self.results,
        }
        self.sheets += [sheet_from_results(files, source) for source, files in kinds.items() if files]
        if not self.sheets and self.skipped:
            raise NotMeasuredError(f"there is nothing usable to read: {self.skipped[0]}")
        if not self.sheets:
            raise InputError("name at least one file or folder")
        notices = (*self.notices, *(f"skipped {reason}" for reason in self.skipped))
        return Table(self.sheets, self.spelling, notices, tuple(self.files.values()))

    def _text(self, path: Path, notices: list[str]) -> str:
        return read_text(path, self.spelling.encoding, notices)

    def _documents(self, path: Path) -> list[tuple[int, Any]]:
        return read_documents(self._text(path, []), source_name(path))

    def _add_report_or_record(self, path: Path, text: str) -> bool:
        """Take the file if it is a Lighthouse report or a pair record."""
        if os.path.realpath(path) in self.files:
            return '"lighthouseVersion"' in text or "rumline-pair-record" in text
        if not re.match(r"\s*\{", text):
            return False
        try:
            if report := lighthouse.read_report(path, text, source_name(path)):
                self.reports.append(report)
            elif results := read_record(text, source_name(path)):
                self.records[path] = results
            else:
                return False
        except NotMeasuredError as error:
            self.skipped.append(str(error))
            if isinstance(error, FailedRunError) and error.url:
                self.failed_reports[path] = error
        self.files[os.path.realpath(path)] = path
        return True

    def _add_results(self, path: Path, documents: list[tuple[int, Any]]) -> bool:
        """Take the file if a benchmark tool wrote it. Results that were joined with `cat` are a run each."""
        from rumline_gate.formats.tools import read_results  # slow to import, and CSV does not need it

        if not documents or not self.knows_tools:
            return False
        results = []
        for line, document in documents:
            if (found := read_results(document, source_name(path))) is None:
                return False
            results += found if len(documents) == 1 else [replace(r, run=f"{line} {r.run}") for r in found]
        if not results:
            self.skipped.append(f"{source_name(path)}: it holds no result")
        elif self.files.setdefault(os.path.realpath(path), path) == path:
            self.results[path] = results
        return True
