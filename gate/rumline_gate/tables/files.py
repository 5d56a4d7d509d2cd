"""From a file to its text, within a limit of size."""

import gzip
import json
import math
import re
import sys
import unicodedata
import zlib
from contextlib import nullcontext
from io import BytesIO
from pathlib import Path

from charset_normalizer import from_bytes

from rumline_core.errors import InputError

MAX_FILE_BYTES = 100_000_000

_OTHER_FORMATS = {
    b"PK\x03\x04": "a workbook or a zip archive; save the sheet as CSV",
    b"\xd0\xcf\x11\xe0": "an Excel workbook; save the sheet as CSV",
    b"PAR1": "a Parquet file; export it as CSV",
    b"%PDF": "a PDF file, not a table",
    b"SQLite format 3": "a database; export the table as CSV",
    b"version https://git-lfs": "a Git LFS pointer; fetch the file with `git lfs pull`",
}
# A byte-order mark also stands in the middle of files that were joined with `cat`.
_INVISIBLE = re.compile("[\ufeff\u200b\u200e\u200f\u2060]")
_PADDING = re.compile(r'(?<!\0)\0+(?=[,;\t"\n])')  # as fixed-width exports leave after a cell
_CODE_FENCE = re.compile(r"^```\w* *$", re.MULTILINE)


def source_name(path: Path) -> str:
    return "standard input" if str(path) == "-" else str(path).encode(errors="backslashreplace").decode()


def read_text(path: Path, encoding: str | None, notices: list[str]) -> str:
    """Text in which every line ends with a line feed alone. The path "-" is standard input."""
    source = source_name(path)
    data = _read_bytes(path, source)
    # Ranking by looks takes short UTF-8 for other encodings, so Unicode wins whenever it is valid.
    unicode = json.detect_encoding(data).removesuffix("-sig")
    allowed = [unicode, encoding or "cp1252"] if unicode == "utf-8" else [unicode]
    matches = from_bytes(data, cp_isolation=allowed, threshold=math.inf)
    match = max(matches, key=lambda match: match.encoding.startswith("utf"), default=None)
    if match is None:
        raise InputError(f"{source} is not valid {encoding or unicode}; save it as UTF-8, or give --encoding")
    text = str(match).rstrip("\0\x1a").replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
    if match.encoding == "cp1252" and not encoding:
        notices.append(f"{source} was read as Windows-1252; if names look wrong, give --encoding")
    if "\0" in text and "\0" in (text := _PADDING.sub("", text)):
        line = text.count("\n", 0, text.index("\0")) + 1
        raise InputError(f"{source}, line {line}: this is not text, or parts of it differ in their encoding")
    if not text.isascii():
        text = unicodedata.normalize("NFC", _INVISIBLE.sub("", text))
    if "```" in text:
        text = _CODE_FENCE.sub("", text)
    if not text or text.isspace():
        raise InputError(f"{source} is empty")
    return text


def _read_bytes(path: Path, source: str) -> bytes:
    try:
        with nullcontext(sys.stdin.buffer) if str(path) == "-" else path.open("rb") as file:
            data = file.read(MAX_FILE_BYTES + 1)
        if data.startswith(b"\x1f\x8b") and len(data) <= MAX_FILE_BYTES:
            data = gzip.GzipFile(fileobj=BytesIO(data)).read(MAX_FILE_BYTES + 1)
    except (gzip.BadGzipFile, EOFError, zlib.error):
        raise InputError(f"{source} is a damaged or cut-off gzip file") from None
    except OSError as error:
        raise InputError(f"cannot read {source}: {error.strerror}") from None
    if len(data) > MAX_FILE_BYTES:
        raise InputError(f"{source} is over the limit of {MAX_FILE_BYTES // 10**6} MB; leave out old runs")
    for start, kind in _OTHER_FORMATS.items():
        if data.startswith(start):
            raise InputError(f"{source} is {kind}")
    return data
