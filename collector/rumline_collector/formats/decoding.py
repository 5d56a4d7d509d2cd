"""From a request's bytes to JSON values or form fields."""

import codecs
import json
import re
import zlib
from collections.abc import Iterable
from typing import Any
from urllib.parse import parse_qsl

import orjson

from rumline_collector.formats.beacon import UnusableError
from rumline_core.model.drops import Drop
from rumline_core.text import quoted

TAG_PREFIX = "tag."

_MAX_FORM_FIELDS = 1000
_NUMBER = re.compile(r"[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?")


def decompress(body: bytes, encoding: bytes, limit_bytes: int) -> bytes:
    name = encoding.lower().decode("latin-1")
    if name == "identity":
        return body
    if name not in ("gzip", "x-gzip", "deflate"):
        raise UnusableError(Drop.MALFORMED, f"Content-Encoding must be gzip or deflate, not {quoted(name)}")
    inflater = zlib.decompressobj(zlib.MAX_WBITS | 32)
    try:
        plain = inflater.decompress(body, limit_bytes + 1)
    except zlib.error:
        plain = b""
    if len(plain) > limit_bytes:
        raise UnusableError(Drop.TOO_LARGE, f"the body is over {limit_bytes} bytes when decompressed")
    if not inflater.eof or inflater.unused_data:
        raise UnusableError(Drop.MALFORMED, f"the body is not valid {name}")
    return plain


def is_json(body: bytes) -> bool:
    return body.removeprefix(codecs.BOM_UTF8).lstrip().startswith((b"{", b"["))


def read_json(body: bytes) -> Any:
    try:
        return orjson.loads(body)
    except orjson.JSONDecodeError as error:
        cause = f"{error.msg} at character {error.pos}"
    # orjson refuses a whole document for one lone surrogate or NaN, which should cost only its event.
    try:
        return json.loads(body.decode("utf-8-sig", "surrogateescape"), parse_int=_whole_number)
    except (ValueError, RecursionError):
        raise UnusableError(Drop.MALFORMED, f"the body is not valid JSON: {cause}") from None


def read_form(data: bytes) -> list[tuple[str, str]]:
    """Bytes that are not UTF-8 become lone surrogates, which no check lets through."""
    try:
        return parse_qsl(
            data.decode("utf-8", "surrogateescape").strip(),
            keep_blank_values=True,
            errors="surrogateescape",
            max_num_fields=_MAX_FORM_FIELDS,
        )
    except ValueError:
        raise UnusableError(Drop.MALFORMED, f"the form has over {_MAX_FORM_FIELDS} fields") from None


def form_number(text: str) -> float | str:
    """The number that a form field spells, or else its text, for a check to refuse."""
    return float(text) if len(text) <= 40 and _NUMBER.fullmatch(text) else text


def form_json(text: str | None) -> Any:
    """The JSON value that a form field spells, or else its text, for a check to refuse."""
    try:
        return orjson.loads(text) if text else None
    except orjson.JSONDecodeError:
        return text


def form_tags(fields: Iterable[tuple[str, str]]) -> dict[str, str]:
    return {key.removeprefix(TAG_PREFIX): text for key, text in fields if key.startswith(TAG_PREFIX)}


def _whole_number(digits: str) -> float:
    return int(digits) if len(digits) < 20 else float(digits)
