"""Column names as people write them."""

import re
import unicodedata
from collections.abc import Iterable

from rumline_gate.tables.units import factor_ms, parse_unit

_REVISION = (
    "commit",
    "commit_sha",
    "commit_hash",
    "commit_id",
    "git_commit",
    "git_sha",
    "sha",
    "revision",
    "rev",
)

# For each column that a command asks for, the other names it may have, the likeliest first.
ALIASES: dict[str, tuple[str, ...]] = {
    "build": ("build_id", "build_number", *_REVISION),
    "commit": (*_REVISION[1:], "build", "build_id", "build_number"),
    "page": ("page_name", "page_url", "url", "site", "test"),
    "platform": ("os", "device", "form_factor"),
    "release": ("version", "app_version"),
    "timestamp": ("datetime", "date", "time", "push_timestamp", "commit_time", "commit_date", "created_at"),
    "loadtime": ("load", "onload", "page_load_time"),
    "fcp": ("first_contentful_paint",),
    "lcp": ("largest_contentful_paint",),
    "tbt": ("total_blocking_time",),
    "cls": ("cumulative_layout_shift",),
    "si": ("speed_index",),
    "tti": ("interactive", "time_to_interactive"),
    "ttfb": ("time_to_first_byte",),
    "series": ("series_name", "benchmark", "metric"),
    "value": ("result", "measurement"),
    "unit": ("units", "time_unit"),
    "branch": ("git_branch", "branch_name", "ref"),
    "merge_base": (),
    "metric": ("metric_name",),
    "base": ("baseline", "before", "control"),
    "head": ("candidate", "after", "treatment"),
}

_PLURAL_PER_SECOND = re.compile(r"[a-z]{2,}(?<!s)s ?/ ?(?:s|sec|second)")
_ENDS_WITH_NUMBER = re.compile(r"(?<![^\W_])\d+k?$")
_GAINS = {"score", "throughput", "bandwidth", "speedup", "coverage", "accuracy", "apdex", "hits", "ops"}


def name_key(name: str) -> str:
    """'Load Time', 'load_time' and 'loadTime' have one key."""
    folded = unicodedata.normalize("NFKC", name).casefold()
    return re.sub(r"[\W_]+", "", folded) or folded


def keyword_key(text: str) -> str:
    """Stricter than `name_key`: in a value, as in 'win 6.1' and 'win 61', punctuation counts."""
    return unicodedata.normalize("NFKC", text).casefold().removesuffix(".")


def split_unit(name: str) -> tuple[str, str | None]:
    """'Load time (ms)' and 'loadTimeMs' give the name alone and 'ms'; 'parse_ops_per_sec' gives 'ops/sec'."""
    if len(name) > 200:
        return name, None
    name = unicodedata.normalize("NFKC", name)
    if match := re.fullmatch(r"(.+?)\s*[(\[](?:in )?([^()\[\]]{1,30})[)\]]", name):
        return (match[1], match[2]) if parse_unit(match[2]) or match[2].upper() == "UTC" else (name, None)
    for match in re.finditer(r"^|(?:[ _]in)?[ _,/-]+|(?<=[a-z])(?=[A-Z])", name):
        ending = re.sub(r"[ _]per[ _]|Per(?=[A-Z])", "/", name[match.end() :]).casefold()
        amount = ending.partition("/")[0].strip()
        # "load/ms" is no rate of loads, and "load_min" is more often a minimum than minutes.
        is_named = (
            parse_unit(amount)
            or _PLURAL_PER_SECOND.fullmatch(ending)
            or ("/" not in name[match.end() :] and amount.isalpha())
        )
        unit = parse_unit(ending) if is_named and ending not in ("min", "b") else None
        if unit and unit.higher_is_better and _ENDS_WITH_NUMBER.search(name[: match.start()]):
            break  # in "latency at 100 rps" the rate is a benchmark's parameter
        if unit or ending == "utc":
            return name[: match.start()] or name, ending
    return name, None


def may_be_rate(name: str) -> bool:
    """'msg/s' and 'ops_sec' are read as times in seconds, like 'load/s' and 'wait_sec', but may be rates."""
    rest, unit = split_unit(name)
    if unit not in ("s", "sec") or rest == name:
        return False
    counted = parse_unit(re.split(r"[\W_]", rest)[-1])
    return counted is not None or name[len(rest) :].lstrip().startswith("/")


def may_be_better_higher(name: str) -> bool:
    """A hint, and no proof: a layout shift's score is better lower, and so is Rumline's build score."""
    words = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower()
    return may_be_rate(name) or bool(_GAINS.intersection(re.findall("[a-z]+", words)))


def matching(names: list[str], wanted: str) -> list[int]:
    """The positions of the names that are `wanted`, in the strictest sense that any is."""
    key = name_key(wanted)
    return (
        [at for at, name in enumerate(names) if name == wanted]
        or [at for at, name in enumerate(names) if name.casefold() == wanted.casefold()]
        or [at for at, name in enumerate(names) if name_key(name) == key]
        or [at for at, name in enumerate(names) if _is_with_unit(name, key)]
    )


def _is_with_unit(name: str, key: str) -> bool:
    """'page_bytes' is no page, and 'load_errors' no load time: only a value can be in any unit."""
    rest, unit = split_unit(name)
    is_time = unit is not None and (unit.casefold() == "utc" or factor_ms(unit) is not None)
    return name_key(rest) == key and (is_time or key in _VALUES or key not in _KNOWN)


def _keys(roles: Iterable[str]) -> frozenset[str]:
    return frozenset(name_key(name) for role in roles for name in (role, *ALIASES[role]))


_KNOWN = _keys(ALIASES)
_VALUES = _keys(("value", "base", "head"))
_LABELS = _keys(("build", "page", "platform", "release", "series", "branch"))


def is_known(name: str) -> bool:
    return len(name) < 80 and name_key(split_unit(name)[0]) in _KNOWN


def is_label(name: str) -> bool:
    """Whether the column names things, even where the names are numbers."""
    return name_key(name) in _LABELS
