"""The definitions of the figures in plain NumPy, to hold the SQL to."""

import numpy as np

RANKS = (50, 75, 90, 95, 99)


def percentiles(values):
    ordered = np.sort(values)
    return {rank: int(ordered[-(-rank * len(ordered) // 100) - 1]) for rank in RANKS} if len(values) else {}


def zones(events, t_ms):
    total = np.array([event.total_ms for event in events])
    outcome = np.array([event.outcome for event in events])
    ok, beyond = outcome == "ok", total > 4 * t_ms
    frustrated = np.isin(outcome, ["error", "timeout"]) | beyond
    return (
        int((ok & (total <= t_ms)).sum()),
        int((ok & (total > t_ms) & ~beyond).sum()),
        int(frustrated.sum()),
    )


def bands(totals, edges_ms=(100, 300, 1000)):
    return np.bincount(np.searchsorted(edges_ms, totals, side="left"), minlength=len(edges_ms) + 1).tolist()


def stage_means(ok_events):
    names = {name for event in ok_events for name in event.stages}
    means = {name: np.mean([event.stages.get(name, 0) for event in ok_events]) for name in names}
    left = [event.total_ms - sum(event.stages.values()) for event in ok_events]
    return means | {"unaccounted": np.mean(left)} if ok_events else {}


def gain(events, is_fixed, speedup, t_ms):
    """The points of APDEX that these events gain from faster targets, and how many of them it counts."""

    def faster(event):
        saved_ms = sum(
            min(speedup * target.ms, target.ms if target.saves_ms is None else target.saves_ms)
            for target in filter(is_fixed, event.attribution)
        )
        return event._replace(total_ms=event.total_ms - saved_ms)

    before, after = zones(events, t_ms), zones(list(map(faster, events)), t_ms)
    return after[0] - before[0] + (after[1] - before[1]) / 2, sum(before)
