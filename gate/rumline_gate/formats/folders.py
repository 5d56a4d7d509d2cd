"""The files of a folder that may hold measurements."""

import os
import re
from pathlib import Path

from rumline_core.errors import InputError
from rumline_gate.lighthouse.reader import report_files

_TABLE_SUFFIXES = (".csv", ".tsv", ".jsonl", ".ndjson")
_TOOLS_FOLDERS = (".lighthouseci", ".benchmarks")  # hidden, but where results are kept


def files_under(folder: Path) -> tuple[list[Path], list[Path]]:
    """JSON files and other tables, with build 9 before build 10."""
    documents: list[Path] = []
    tables: list[Path] = []

    def refuse(error: OSError) -> None:
        raise InputError(f"cannot read {error.filename}: {error.strerror}")

    for parent, folders, names in os.walk(folder, onerror=refuse):
        folders[:] = [
            name
            for name in folders
            if name in _TOOLS_FOLDERS or not (name[0] == "." or name == "node_modules")
        ]
        documents += [
            *report_files(Path(parent)),
            *(Path(parent, name) for name in names if name == "data.js"),
        ]
        tables += [
            Path(parent, name)
            for name in names
            if name.lower().removesuffix(".gz").endswith(_TABLE_SUFFIXES) and not name.startswith((".", "~$"))
        ]
    return sorted(documents, key=_natural), sorted(tables, key=_natural)


def _natural(path: Path) -> str:
    return re.sub(r"[0-9]+", lambda digits: digits[0].zfill(20), str(path))
