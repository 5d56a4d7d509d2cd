"""Simulated events, made inside the engine because 100 million would take an hour by HTTP."""

from rumline_core.clock import MINUTE_MS
from rumline_core.store import Store
from rumline_core.store.periods import record_arrivals

APP = "mail"
NAMES = 50
STAGES = ("prepare", "request", "template", "dom", "handlers", "paint")
_MEDIANS_MS = (5, 150, 60, 40, 15, 30)
_RELEASE_MS = 3 * 24 * 60 * MINUTE_MS


def _uniform(salt: int) -> str:
    return f"((cityHash64(n, {salt}) % 1000000 + 0.5) / 1000000)"


def _normal(salt: int) -> str:
    return f"(sqrt(-2 * log({_uniform(salt)})) * cos(2 * pi() * {_uniform(salt + 100)}))"


def _skewed(salt: int, values: list[str]) -> str:
    """The first values are the most common."""
    return f"{values}[1 + toUInt32(pow({_uniform(salt)}, 2.5) * {len(values)})]"


def add_events(store: Store, start_ms: int, end_ms: int, count: int) -> None:
    """Lognormal stages (log-sd 0.6, partly shared), 2% errors, 20 countries, a release every three days."""
    stages = ", ".join(
        f"toUInt32({median} * pace * exp(0.5 * {_normal(place)}))" for place, median in enumerate(_MEDIANS_MS)
    )
    store.execute(f"""
        INSERT INTO events (app, time, id, kind, name, release, browser, device, country, outcome, total_ms,
            stage_names, stage_ms)
        WITH number + {start_ms} * 1000 AS n,
            {start_ms} + toInt64((number + {_uniform(20)}) * {(end_ms - start_ms) / count}) AS time_ms,
            toUInt32(pow({_uniform(21)}, 2) * {NAMES}) AS page,
            (0.6 + page / 25) * exp(0.33 * {_normal(22)}) AS pace,
            [{stages}] AS durations
        SELECT '{APP}', fromUnixTimestamp64Milli(time_ms, 'UTC'), sipHash64(n),
            if(page % 10 = 0, 'load', 'transition'), concat('page-', toString(page)),
            concat('1.', toString(intDiv(time_ms - toInt64(pow({_uniform(23)}, 8) * 8.64e7), {_RELEASE_MS}))),
            {_skewed(24, ["chrome", "safari", "firefox", "edge", "samsung", "other"])},
            {_skewed(25, ["desktop", "mobile", "tablet"])},
            {_skewed(26, [chr(65 + place) * 2 for place in range(20)])},
            if({_uniform(27)} < 0.02, 'error', 'ok'), arraySum(durations) + cityHash64(n, 28) % 10,
            {list(STAGES)}, durations
        FROM numbers({count})
        SETTINGS max_block_size = 16384, min_insert_block_size_bytes = 60000000
    """)
    store.execute(f"""
        INSERT INTO releases SELECT app, release, min(ms), max(ms)
        FROM (SELECT app, release, toUnixTimestamp64Milli(time) AS ms FROM events
            WHERE time >= fromUnixTimestamp64Milli(toInt64({start_ms})))
        GROUP BY app, release
    """)
    minutes = range(start_ms - start_ms % MINUTE_MS, end_ms, MINUTE_MS)
    record_arrivals(store, ((minute_ms, False) for minute_ms in minutes))
