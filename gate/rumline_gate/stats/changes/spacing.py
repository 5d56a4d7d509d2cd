"""Keeping changes a minimum distance apart, without revising any that is final."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from rumline_gate.stats.changes.scan import WINDOWS, Candidate
from rumline_gate.stats.changes.splits import MIN_SIDE


def chains(candidates: Iterable[Candidate], min_distance: int) -> Iterator[tuple[list[Candidate], int]]:
    """Runs of candidates that lie closer than `min_distance`, each with the horizon at which it is final."""
    if min_distance <= MIN_SIDE:
        yield from (([candidate], candidate.horizon) for candidate in candidates)
        return
    chain: list[Candidate] = []
    horizon = 0
    for candidate in candidates:
        if chain and candidate.index < (free := chain[-1].end + min_distance):
            if candidate.alarm < horizon:
                chain.append(candidate)
                horizon = _closing(candidate, min_distance, horizon)
                continue
            # It was noticed after the chain had become final, so it takes the nearest place that is left.
            candidate = replace(
                candidate, index=free, end=max(candidate.end, free), latest=max(candidate.latest, free)
            )
        if chain:
            # Until a candidate that came in time has been located, it might yet join the chain.
            yield chain, max(horizon, candidate.horizon) if candidate.alarm < horizon else horizon
        chain, horizon = [candidate], _closing(candidate, min_distance, horizon)
    if chain:
        yield chain, horizon


def _closing(candidate: Candidate, min_distance: int, horizon: int) -> int:
    return max(horizon, candidate.horizon, candidate.end + min_distance + WINDOWS[0] // 2)
