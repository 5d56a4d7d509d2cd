"""Keeping changes a minimum distance apart, without revising any that is final."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from rumline_gate.stats.changes.kinds import Difference
from rumline_gate.stats.changes.scan import WINDOWS, Candidate
from rumline_gate.stats.changes.splits import MIN_SIDE

Found = tuple[Candidate, Difference]


def spaced(found: Iterable[Found], min_distance: int) -> Iterator[Found]:
    """Changes that lie closer than `min_distance` become one, or none if they cancel out."""
    if min_distance <= MIN_SIDE:
        yield from found
        return
    chain: list[Found] = []
    horizon = 0
    for candidate, difference in found:
        in_time = candidate.alarm < horizon
        free = chain[-1][0].end + min_distance if chain else 0
        if not (in_time and candidate.index < free):
            # Until a candidate that came in time has been located, it might yet join the chain.
            yield from _joined(chain, max(horizon, candidate.horizon) if in_time else horizon)
            # One that was noticed after the chain had become final takes the nearest place that is left.
            index, end, latest = (max(at, free) for at in (candidate.index, candidate.end, candidate.latest))
            chain, candidate = [], replace(candidate, index=index, end=end, latest=latest)
        chain.append((candidate, difference))
        horizon = max(horizon, candidate.horizon, candidate.end + min_distance + WINDOWS[0] // 2)
    yield from _joined(chain, horizon)


def _joined(chain: list[Found], horizon: int) -> Iterator[Found]:
    if not chain:
        return
    (first, net), (last, _) = chain[0], chain[-1]
    moves = [difference for _, difference in chain if difference.moves_level]
    if len(chain) > 1 and moves:
        one_way = len(moves) > 1 and len({move.after > move.before for move in moves}) == 1
        net = Difference("drift" if one_way else "level", "median", moves[0].before, moves[-1].after)
        if len(moves) > 1 and not one_way and abs(net.after - net.before) <= 2 * first.noise:
            return
    evidence = max(candidate.evidence for candidate, _ in chain)
    yield replace(first, end=last.end, latest=last.latest, evidence=evidence, horizon=horizon), net
