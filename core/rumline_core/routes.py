"""From a URL's path to a name: the app's own patterns first, then the templating of ids."""

import json
import re
from collections.abc import Iterable
from contextlib import suppress
from typing import NamedTuple, Self
from urllib.parse import unquote

ID = ":id"
LEARNT_PLACEHOLDER = ":name"
REST = "*"
CONTROL_MARK = " > "  # in an interaction's name, between the page and the control
ORIGIN = re.compile(r"[A-Za-z][A-Za-z0-9+.-]*://[^/?#]*")

# Where sites usually have fixed pages. Sites that put people's names at the root reserve the same words.
FIXED_SEGMENTS = frozenset(
    """
    about account accounts admin api app apps articles auth billing blog business careers cart catalog
    categories changelog checkout collections community contact create customers dashboard developers discover
    docs documentation download downloads edit enterprise events explore faq features feed files forum guide
    guides help home inbox index index.html install issues jobs join learn legal login logout marketplace me
    messages milestones new news notifications orders org organizations orgs plans posts press pricing privacy
    product products profile projects pulls register repo repos reports search security settings shop sign-in
    sign-up signin signup status store support tags team terms topics trending upload user users welcome wiki
    """.split()  # noqa: SIM905
)

# js-snippet/src/names.ts applies the same rule, and both follow tests/collector/names/cases.tsv.
_HASH_ROUTE = re.compile(r"/?#!?/")
_PARAMETERS = re.compile(r"[?#].*|;[^/?#]*", re.DOTALL)
_BUNDLE = re.compile(r"[a-z]+[.-](?=.*\.(js|css)\Z)", re.DOTALL)
# The snippet replaces a bundle's hash itself, and keeps what tells its chunks apart in every release.
_TEMPLATED_BUNDLE = re.compile(r"[\w.~-]{1,80}[.-]:id(\.[a-z]+)?\.(m?js|css)", re.ASCII)
_ID_WITH_EXTENSION = re.compile(r"(?<=/):id\.[a-z]+")
_EXTENSION = re.compile(r"\.[a-z]{2,4}\Z")
_ID = re.compile(
    r"""
      ^[^ ]* (= | %3[dD])                 # a key=value, or base64's padding
    | ^\d+\Z | ^\d{5} | \d{5}\Z | \d{6}   # a number; beside words, one too long for a year
    | ^(?=.*\d) [\da-fA-F-]{8,} \Z        # a date, UUID or hash
    | \b (?=[a-zA-F]*\d) ([\da-z]{16} | [\da-fA-F]{8,}\b)  # a hash beside words
    """,
    re.ASCII | re.VERBOSE,
)
_TOKEN_SHAPE = re.compile(r"[!-~]{11,}")
# Words with digits, such as k8s-on-ec2, are short and in one case.
_CAPITALS_OR_LONG_RUN = re.compile(r"[A-Z][^A-Z]*[A-Z]|\w{9}")
_CHANGE = re.compile(r"[a-z](?=[A-Z\d])|\d(?=[A-Za-z])|[A-Z](?=\d)")
_RARITY = re.compile(r"[jkqvwxzJKQVWXZ]|[A-Z][^a-z]")
_SYLLABLE = re.compile(r"[aeiouAEIOU][cdlmnrstCDLMNRST]|\W|[aeio][a-z]")
# The highest score that leaves under one nanoid in 2,000 below it. See docs/methods/server.md.
_MIN_TOKEN_SCORE = 6
_MAX_SEGMENTS = 250  # more would not fit in a name, so they are spared the work
_ESCAPED_ESCAPE = re.compile(r"%(25)+(?=[0-9a-fA-F]{2})")
_BROKEN_ESCAPE = re.compile(r"%(?![0-9a-fA-F]{2})")
# decodeURI leaves the escapes of # $ & + , / : ; = ? @ alone, so decoding cannot change a path's shape.
_RESERVED_ESCAPE = re.compile(r"%(?=2[346BCF]|3[ABDF]|40)", re.IGNORECASE)


class NameParts(NamedTuple):
    """Joined, they are a stored name."""

    origin: str  # or the whole page, if its name is no path or URL
    path: str
    control: str  # with its mark


def split_name(name: str) -> NameParts:
    page, mark, control = name.partition(CONTROL_MARK)
    origin = "" if page.startswith("/") else match[0] if (match := ORIGIN.match(page)) else page
    return NameParts(origin, page[len(origin) :], mark + control)


def check_pattern(pattern: str) -> str:
    if not pattern.startswith("/") or re.search(r"[?#;]", pattern):
        raise ValueError("a route is a path such as /users/:name, with no host, query string or fragment")
    if REST in pattern.removesuffix(f"/{REST}"):
        raise ValueError("* stands for the rest of the path, so it must be the whole last segment")
    for segment in path_segments(pattern):
        if segment.startswith(":") and not re.fullmatch(r":[\w-]+", segment):
            raise ValueError("a placeholder is a whole segment such as :name")
    return pattern


def as_setting(app: str, patterns: Iterable[str]) -> str:
    """The lines of rumline.toml that give an app these patterns, without those that no setting can spell."""
    lines = [f"[apps.{app if re.fullmatch(r'[A-Za-z0-9_-]+', app) else _toml_text(app)}]", "routes = ["]
    for pattern in patterns:
        with suppress(ValueError):
            lines.append(f"  {_toml_text(check_pattern(_ID_WITH_EXTENSION.sub(ID, pattern)))},")
    return "\n".join([*lines, "]"])


def _toml_text(text: str) -> str:
    return json.dumps(text, ensure_ascii=False).replace("\x7f", "\\u007f")


class Routes:
    """One app's patterns. The first that matches is the name."""

    def __init__(self, patterns: Iterable[str] = (), merge_trailing_slash: bool = False) -> None:
        self._patterns = [(pattern, pattern_segments(pattern)) for pattern in patterns]
        self._merge_trailing_slash = merge_trailing_slash

    @classmethod
    def of_requests(cls, patterns: Iterable[str]) -> Self:
        """Without those that start with a placeholder, which would match an API's paths too."""
        return cls(pattern for pattern in patterns if not pattern.startswith(("/:", f"/{REST}")))

    def name(self, path: str) -> str:
        """`path` may have a fragment. One that starts with a slash is a hash router's path."""
        path = _PARAMETERS.sub("", _HASH_ROUTE.sub("/", path, count=1))
        segments = [_decoded(segment) for segment in path.split("/", _MAX_SEGMENTS)[:_MAX_SEGMENTS]]
        for pattern, wanted in self._patterns:
            if _matches(wanted, list(filter(None, segments))):
                return pattern
        name = "/".join(map(_segment_name, segments))
        return (name.rstrip("/") or "/") if self._merge_trailing_slash else name

    def rename(self, name: str) -> str:
        """A stored name under the first pattern that matches its path, or else as it is."""
        origin, path, control = split_name(name)
        for pattern, wanted in self._patterns if path else ():
            if _matches(wanted, path_segments(path)):
                return origin + pattern + replace_path(control, path, pattern)
        return name


def replace_path(text: str, path: str, pattern: str) -> str:
    """Wherever a control or a target repeats its page's path in whole segments."""
    stem = path.rstrip("/")
    return f"{text}/".replace(f"{stem}/", f"{pattern}/")[:-1] if stem else text


def is_id(text: str) -> bool:
    """Whether it holds a number, hash or token, and not just words."""
    return bool(_ID.search(text)) or _is_token(text)


def path_segments(path: str) -> list[str]:
    return [segment for segment in path.split("/") if segment]


def pattern_segments(pattern: str) -> list[str]:
    """With escapes undone as they are in a stored name."""
    return [_decoded(segment) for segment in path_segments(pattern)]


def _matches(wanted: list[str], segments: list[str]) -> bool:
    if wanted and wanted[-1] == REST:
        wanted = wanted[:-1]
        segments = segments[: len(wanted)]
    return len(wanted) == len(segments) and all(
        part == segment or part.startswith(":") for part, segment in zip(wanted, segments, strict=True)
    )


def _segment_name(segment: str) -> str:
    if "@" in segment or "%40" in segment:
        return ID
    if _TEMPLATED_BUNDLE.fullmatch(segment):
        return segment
    # A bundle's name tells which script it is, and only its hash is an id.
    bundle = match[0] if (match := _BUNDLE.match(segment)) else ""
    stem = segment.removeprefix(bundle)
    extension = match[0] if (match := _EXTENSION.search(stem)) else ""
    return bundle + ID + extension if is_id(stem.removesuffix(extension)) else segment


def _is_token(text: str) -> bool:
    """Random text changes between letters, capitals and digits more often than words, with few syllables."""
    if not _TOKEN_SHAPE.fullmatch(text) or not _CAPITALS_OR_LONG_RUN.search(text):
        return False
    changes, rarities, syllables = (len(sign.findall(text)) for sign in (_CHANGE, _RARITY, _SYLLABLE))
    return changes > 1 and 2 * changes + rarities - syllables >= _MIN_TOKEN_SCORE


def _decoded(segment: str) -> str:
    """Escapes of escapes are undone too, so that a name which the snippet has decoded comes out the same."""
    if "%" not in segment:
        return segment
    escaped = _ESCAPED_ESCAPE.sub("%", segment)
    if _BROKEN_ESCAPE.search(escaped):
        return segment
    try:
        return unquote(_RESERVED_ESCAPE.sub("%25", escaped), errors="strict")
    except UnicodeError:
        return segment
