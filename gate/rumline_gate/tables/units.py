"""The one table of units: what each converts to, and whether more of it is better."""

import re
import unicodedata
from dataclasses import dataclass
from functools import lru_cache


@dataclass(frozen=True)
class Unit:
    base: str
    """What it converts to: "ms", "bytes", "ops/s", ... Only units of one base can be compared."""
    factor: float = 1.0
    higher_is_better: bool | None = None
    """None where the unit does not tell, as with a percentage."""


def _table(base: str, higher_is_better: bool | None, factors: dict[str, float]) -> dict[str, Unit]:
    return {
        name: Unit(base, factor, higher_is_better)
        for names, factor in factors.items()
        for name in names.split()
    }


_TIMES_MS = {
    "ps": 1e-9,
    "ns nsec nanos nanosecond nanoseconds": 1e-6,
    "us μs usec micros microsecond microseconds": 1e-3,
    "ms msec millis millisecond milliseconds": 1,
    "s sec secs second seconds": 1e3,
    "min minute minutes": 6e4,
    "hour hours": 3.6e6,
}
_BYTES = {"b byte bytes": 1, "kb": 1e3, "mb": 1e6, "gb": 1e9, "kib": 2**10, "mib": 2**20, "gib": 2**30}
_BITS = {"bit bits": 1 / 8, "kbit": 1e3 / 8, "mbit": 1e6 / 8, "gbit": 1e9 / 8}
_OPERATIONS = "op ops operations it iter iters iterations req reqs requests items calls queries frames"
_UNITS = {
    **_table("ms", False, _TIMES_MS),
    **_table("bytes", False, _BYTES | _BITS),
    **_table("allocs", False, {"alloc allocs allocations": 1}),
    **_table("cycles", False, {"cycles": 1}),
    **_table("instructions", False, {"instructions": 1}),
    **_table("errors", False, {"errors failures timeouts": 1}),
    **_table("ops", None, {_OPERATIONS: 1, "kops": 1e3, "mops": 1e6}),
    **_table("ops/s", True, {"hz fps rps qps tps iops": 1, "khz": 1e3, "mhz": 1e6}),
    **_table("bytes/s", True, {"kbps": 1e3 / 8, "mbps": 1e6 / 8, "gbps": 1e9 / 8}),
    **_table("%", None, {"% percent": 1}),
}
_PER = re.compile(r" ?/ ?|[ _]per[ _]")


@lru_cache(maxsize=1024)
def parse_unit(text: str) -> Unit | None:
    """A unit of the table, a cost of one thing ("ns/op", "B/op") or a rate ("req/s", "rows per second")."""
    amount, *per = _PER.split(unicodedata.normalize("NFKC", text).casefold().strip(), maxsplit=1)
    unit = _UNITS.get(amount)
    if not per:
        return unit
    divisor = _UNITS.get(per[0])
    if divisor is None or divisor.base != "ms":
        return unit if unit and unit.higher_is_better is False else None
    if not re.fullmatch(r"[^\W\d]*(?: [^\W\d]+)*", amount):  # "1006 ops/s" is a value
        return None
    counted = unit or Unit(amount or "ops")
    # A rate is work done, unless what it counts is itself a cost: errors, or time spent.
    is_work = counted.base == "bytes" or counted.higher_is_better is not False
    return Unit(f"{counted.base}/s", counted.factor * 1e3 / divisor.factor, is_work)


def unit_of(text: str) -> Unit:
    """A unit that is not known is a base of its own, with no direction."""
    return parse_unit(text) or Unit(text.casefold())


def factor_ms(text: str) -> float | None:
    """How many milliseconds this is, if it is a unit of time."""
    unit = parse_unit(text)
    return unit.factor if unit and unit.base == "ms" else None
