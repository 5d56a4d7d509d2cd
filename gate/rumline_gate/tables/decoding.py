"""From a file's bytes to its text."""

import codecs
import gzip
import io
import re
import unicodedata
import zlib

from rumline_core.errors import InputError

_MOST_UNPACKED_BYTES = 1 << 30
# UTF-32 first: its little-endian mark starts with that of UTF-16.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (codecs.BOM_UTF8, "utf-8"),
)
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


def decode(data: bytes, source: str, encoding: str | None, notices: list[str]) -> str:
    """Text in which every line ends with a line feed alone."""
    if data.startswith(b"\x1f\x8b"):
        data = _unpack(data, source)
    for start, kind in _OTHER_FORMATS.items():
        if data.startswith(start):
            raise InputError(f"{source} is {kind}")
    known = next((name for mark, name in _MARKS if data.startswith(mark)), encoding or _wide_encoding(data))
    try:
        text = data.decode(known or "utf-8")
    except UnicodeError as error:
        if known:
            where = f" at byte {error.start}" if isinstance(error, UnicodeDecodeError) else ""
            raise InputError(f"{source} is not valid {known}{where}; save it again as UTF-8") from None
        # Digits are the same in every such encoding, so a wrong guess can only misspell a name.
        text = data.decode("cp1252", errors="backslashreplace")
        notices.append(
            f"{source} is not UTF-8 and was read as Windows-1252; if names look wrong, give --encoding"
        )
    text = text.rstrip("\0\x1a").replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
    if "\0" in text and "\0" in (text := _PADDING.sub("", text)):
        line = text.count("\n", 0, text.index("\0")) + 1
        raise InputError(f"{source}, line {line}: this is not text, or parts of it differ in their encoding")
    if not text.isascii():
        text = unicodedata.normalize("NFC", _INVISIBLE.sub("", text))
    if "```" in text:
        text = _CODE_FENCE.sub("", text)
    if not text.strip():
        raise InputError(f"{source} is empty")
    return text


def _unpack(data: bytes, source: str) -> bytes:
    try:
        data = gzip.GzipFile(fileobj=io.BytesIO(data)).read(_MOST_UNPACKED_BYTES + 1)
    except (OSError, EOFError, zlib.error):
        raise InputError(f"{source} is a damaged or cut-off gzip file") from None
    if len(data) > _MOST_UNPACKED_BYTES:
        raise InputError(f"{source} unpacks to more than {_MOST_UNPACKED_BYTES >> 30} GiB; split it")
    return data


def _wide_encoding(data: bytes) -> str | None:
    """UTF-16 with no mark shows by the zero byte in each digit and delimiter."""
    even, odd = data[0:2000:2].count(0), data[1:2000:2].count(0)
    if max(even, odd) > len(data[:2000]) / 8 and min(even, odd) < max(even, odd) / 4:
        return "utf-16-be" if even > odd else "utf-16-le"
    return None
