"""From a URL's path to a name: the app's own patterns first, then the templating of ids."""

import re
from collections.abc import Iterable
from urllib.parse import unquote

ID = ":id"
REST = "*"

# These mirror js-snippet/src/names.ts, split up so that no path takes more than linear time.
_PARAMETERS = re.compile(r";[^/]*")
_NUMBER_OR_HASH = re.compile(r"[0-9]+|[0-9a-fA-F-]{8,}")
_TOKEN = re.compile(r"[A-Za-z0-9_-]+")
_LONG_RUN = re.compile(r"[A-Za-z0-9]{16}")
_DIGIT = re.compile(r"[0-9]")
_BROKEN_ESCAPE = re.compile(r"%(?![0-9a-fA-F]{2})")
# decodeURI leaves the escapes of # $ & + , / : ; = ? @ alone, so decoding cannot change a path's shape.
_RESERVED_ESCAPE = re.compile(r"%(?=2[346BCF]|3[ABDF]|40)", re.IGNORECASE)


def check_pattern(pattern: str) -> str:
    if not pattern.startswith("/") or re.search(r"[?#;]", pattern):
        raise ValueError("a route is a path such as /users/:name, with no host, query string or fragment")
    if REST in pattern.removesuffix(f"/{REST}"):
        raise ValueError("* stands for the rest of the path, so it must be the whole last segment")
    for segment in _segments(pattern):
        if segment.startswith(":") and not re.fullmatch(r":[\w-]+", segment):
            raise ValueError("a placeholder is a whole segment such as :name")
    return pattern


class Routes:
    """One app's patterns. The first that matches is the name."""

    def __init__(self, patterns: Iterable[str] = ()) -> None:
        self._patterns = [(pattern, [_decoded(s) for s in _segments(pattern)]) for pattern in patterns]

    def name(self, path: str) -> str:
        path = _PARAMETERS.sub("", path)
        if self._patterns:
            segments = [_decoded(segment) for segment in _segments(path)]
            for pattern, wanted in self._patterns:
                if _matches(wanted, segments):
                    return pattern
        return "/".join(ID if _is_id(segment) else _decoded(segment) for segment in path.split("/"))


def _segments(path: str) -> list[str]:
    return [segment for segment in path.split("/") if segment]


def _matches(wanted: list[str], segments: list[str]) -> bool:
    if wanted and wanted[-1] == REST:
        wanted = wanted[:-1]
        segments = segments[: len(wanted)]
    return len(wanted) == len(segments) and all(
        part == segment or part.startswith(":") for part, segment in zip(wanted, segments, strict=True)
    )


def _is_id(segment: str) -> bool:
    """A number, an address, a UUID or hash, or a long token that is not made of words."""
    if "@" in segment or "%40" in segment:
        return True
    if not _DIGIT.search(segment):
        return False
    return bool(
        _NUMBER_OR_HASH.fullmatch(segment) or (_TOKEN.fullmatch(segment) and _LONG_RUN.search(segment))
    )


def _decoded(segment: str) -> str:
    if "%" not in segment or _BROKEN_ESCAPE.search(segment):
        return segment
    try:
        return unquote(_RESERVED_ESCAPE.sub("%25", segment), errors="strict")
    except UnicodeError:
        return segment
