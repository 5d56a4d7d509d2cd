"""Keeping changes a minimum distance apart, without revising any that is final."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from rumline_core.stats.changes.scan import WINDOWS, Find
from rumline_core.stats.changes.splits import MIN_SIDE


def chains(finds: Iterable[Find], min_distance: int) -> Iterator[tuple[list[Find], int]]:
    """Runs of finds that lie closer than `min_distance`, each with the horizon at which it is final."""
    if min_distance <= MIN_SIDE:
        yield from (([find], find.horizon) for find in finds)
        return
    chain: list[Find] = []
    horizon = 0
    for find in finds:
        if chain and find.index < (free := chain[-1].end + min_distance):
            if find.alarm < horizon:
                chain.append(find)
                horizon = _closing(find, min_distance, horizon)
                continue
            # It was noticed after the chain had become final, so it takes the nearest place that is left.
            find = replace(find, index=free, end=max(find.end, free), latest=max(find.latest, free))
        if chain:
            # Until a find that came in time has been located, it might yet join the chain.
            yield chain, max(horizon, find.horizon) if find.alarm < horizon else horizon
        chain, horizon = [find], _closing(find, min_distance, horizon)
    if chain:
        yield chain, horizon


def _closing(find: Find, min_distance: int, horizon: int) -> int:
    return max(horizon, find.horizon, find.end + min_distance + WINDOWS[0] // 2)
