"""What each side fetched, and how that changed: the first thing to look at after a failure."""

import heapq
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from statistics import fmean, median_low

from rumline_core.reports.numbers import byte_size, milliseconds
from rumline_gate.pairs.measuring.harness import Fetched
from rumline_gate.pairs.record import Amount, SideName, Transfer

# As bundlers write it: main.3f9a1c2b.js, index-BxK3_9aZ.css, 3f9a1c2b4d5e.woff2.
_HASH = re.compile(r"(?<![^-._/~])(?:[0-9a-f]{6,}(?![^-._/])|[\w-]{8}(?=(?:\.\w+)+$))")
_MAX_LISTED = 10
_MIN_GROWTH_BYTES, _MIN_SLOWDOWN_MS = 1000, 50
_MIN_SLOWER_SHARE = 0.9  # on a busy machine, the medians of some of many requests differ by chance
_MIN_TOLD_GROWTH = 0.05  # of all the bytes
_MIN_TOLD_SHARE = 0.5  # of the slowdown


def summarise(scenario: str, samples: Mapping[SideName, Sequence[Sequence[Fetched]]]) -> list[Transfer]:
    """Medians over the samples. A file whose name differs only by a hash is the same file."""
    base, head = ({one.name for sample in samples[side] for one in sample} for side in ("base", "head"))
    renamed = {_HASH.sub("*", name) for name in base - head} & {_HASH.sub("*", name) for name in head - base}
    fetched: dict[tuple[str, str], dict[SideName, list[list[Fetched]]]] = defaultdict(
        lambda: {side: [[] for _ in side_samples] for side, side_samples in samples.items()}
    )
    for side, side_samples in samples.items():
        for at, sample in enumerate(side_samples):
            for one in sample:
                unhashed = _HASH.sub("*", one.name)
                is_renamed = unhashed in renamed and not (one.name in base and one.name in head)
                fetched[one.type, unhashed if is_renamed else one.name][side][at].append(one)
    transfers = (
        Transfer(
            scenario=scenario,
            type=kind,
            name=name,
            base=_usual(sides["base"]),
            head=_usual(sides["head"]),
            slower_share=round(
                fmean(
                    _longest_ms(b) < _longest_ms(h) for b, h in zip(sides["base"], sides["head"], strict=True)
                ),
                3,
            ),
        )
        for (kind, name), sides in sorted(fetched.items())
    )
    return [transfer for transfer in transfers if transfer.base.requests or transfer.head.requests]


def by_type(transfers: Iterable[Transfer]) -> list[Transfer]:
    """Totals with no name, the type that grew most first."""
    groups: dict[tuple[str, str], list[Transfer]] = defaultdict(list)
    for transfer in transfers:
        groups[transfer.scenario, transfer.type].append(transfer)
    totals = [
        Transfer(
            scenario=scenario,
            type=kind,
            name="",
            base=_sum(t.base for t in transfers_of_type),
            head=_sum(t.head for t in transfers_of_type),
        )
        for (scenario, kind), transfers_of_type in groups.items()
    ]
    return sorted(totals, key=lambda total: -total.added_bytes)


def grown(transfers: Iterable[Transfer]) -> list[Transfer]:
    return _largest(transfers, lambda transfer: transfer.added_bytes, _MIN_GROWTH_BYTES)


def slowed(transfers: Iterable[Transfer]) -> list[Transfer]:
    steady = (transfer for transfer in transfers if transfer.slower_share >= _MIN_SLOWER_SHARE)
    return _largest(steady, lambda transfer: transfer.added_ms, _MIN_SLOWDOWN_MS)


def explanation(transfers: Sequence[Transfer], slowdown_ms: float) -> str:
    """Words to follow a failure's reason, where one scenario's requests changed enough to matter."""
    words, added_bytes = "", sum(transfer.added_bytes for transfer in transfers)
    if (files := grown(transfers)) and added_bytes >= _MIN_TOLD_GROWTH * sum(t.base.bytes for t in transfers):
        words += f"; it fetches {byte_size(added_bytes)} more, and {files[0].name} grew most"
    if (requests := slowed(transfers)) and requests[0].added_ms >= _MIN_TOLD_SHARE * slowdown_ms:
        words += f"; the request for {requests[0].name} takes {milliseconds(requests[0].added_ms)} longer"
    return words


def _largest(
    transfers: Iterable[Transfer], added: Callable[[Transfer], float], floor: float
) -> list[Transfer]:
    return heapq.nlargest(_MAX_LISTED, (one for one in transfers if added(one) >= floor), key=added)


def _usual(samples: Sequence[Sequence[Fetched]]) -> Amount:
    return Amount(
        requests=median_low(map(len, samples)),
        bytes=median_low(sum(one.bytes for one in sample) for sample in samples),
        ms=round(median_low(map(_longest_ms, samples)), 1),
    )


def _longest_ms(requests: Iterable[Fetched]) -> float:
    return max((one.ms for one in requests), default=0.0)


def _sum(amounts: Iterable[Amount]) -> Amount:
    parts = list(amounts)
    return Amount(requests=sum(part.requests for part in parts), bytes=sum(part.bytes for part in parts))
