"""Simulated events, made inside the engine because 100 million would take an hour by HTTP."""

from rumline_core.clock import MINUTE_MS
from rumline_core.store import Store
from rumline_core.store.periods import record_arrivals

APP = "mail"
NAMES = 50
STAGES = ("prepare", "request", "template", "dom", "handlers", "paint")
_MEDIANS_MS = (5, 150, 60, 40, 15, 30)
TAGS = {"plan": ["free", "pro", "team"], "checkout": ["a", "b"]}
COUNTRIES = [chr(65 + place) * 2 for place in range(20)]
_VERSIONS = ["30", "29", "28", "27"]
_NAVIGATIONS = ["navigate", "reload", "back-forward"]
_CACHES = ["hit", "miss", "browser"]
_RELEASE_MS = 3 * 24 * 60 * MINUTE_MS
_MEAN_VISIT_EVENTS = 9.68  # a little under the true mean, so that there are at least as many as asked for
_GAP_MS = 15_000  # between the events of a visit


def _uniform(salt: int, of: str = "n") -> str:
    return f"((cityHash64({of}, {salt}) % 1000000 + 0.5) / 1000000)"


def _normal(salt: int, of: str = "n") -> str:
    return f"(sqrt(-2 * log({_uniform(salt, of)})) * cos(2 * pi() * {_uniform(salt + 100, of)}))"


def _skewed(salt: int, values: list[str], of: str = "v") -> str:
    """By default one for each visit. The first values are the most common."""
    return f"toLowCardinality({values}[1 + toUInt32(pow({_uniform(salt, of)}, 2.5) * {len(values)})])"


def _visits(start_ms: int, end_ms: int, count: int) -> str:
    tags = ", ".join(f"'{key}', {_skewed(40 + n, TAGS[key])}" for n, key in enumerate(sorted(TAGS)))
    return f"""(
        SELECT number + {start_ms} * 1000 AS v,
            toInt64((number + {_uniform(20, "v")}) * {(end_ms - start_ms) / count}) AS offset_ms,
            toUInt32(ceil(exp(1.5 + 1.2 * {_normal(30, "v")}))) AS size,
            exp(0.33 * {_normal(22, "v")}) AS visit_pace,
            toLowCardinality(concat('1.', toString(intDiv(
                {start_ms} + offset_ms - toInt64(pow({_uniform(23, "v")}, 8) * 8.64e7), {_RELEASE_MS}
            )))) AS release,
            {_skewed(24, ["chrome", "safari", "firefox", "edge", "samsung", "other"])} AS browser,
            toLowCardinality(concat(browser, ' ', {_skewed(31, _VERSIONS)})) AS browser_version,
            {_skewed(25, ["desktop", "mobile", "tablet"])} AS device,
            {_skewed(26, COUNTRIES)} AS country,
            toLowCardinality(toString(if(device = 'desktop',
                {_skewed(29, ["windows", "macos", "linux", "chromeos"])}, {_skewed(29, ["android", "ios"])}
            ))) AS os,
            toLowCardinality(toJSONString(map({tags}))) AS tags
        FROM numbers({count}))"""


def add_events(store: Store, start_ms: int, end_ms: int, count: int) -> None:
    """About `count` events, in visits of lognormal size that share an audience, two tags and a pace.

    Stages are lognormal (log-sd 0.6) and 2% of events fail. Each has three targets, and a load has network
    phases. There are 20 countries and a release every three days. Each visit is a new visitor, which
    takes the most room.
    """
    stages = ", ".join(
        f"toUInt32({median} * pace * exp(0.5 * {_normal(place)}))" for place, median in enumerate(_MEDIANS_MS)
    )
    store.execute(f"""
        INSERT INTO events (app, time, id, kind, name, release, browser, browser_version, device, country, os,
            visit, visitor, navigation, cache, end, document, document_ms, target_saves_ms,
            tags, outcome, total_ms, stage_names, stage_ms, network_names, network_ms,
            target_types, targets, target_ms, target_stages, target_third_party)
        WITH cityHash64(v, place) AS n,
            toInt64(offset_ms + (place + {_uniform(32)}) * {_GAP_MS}) AS after_ms,
            {start_ms} + after_ms % {end_ms - start_ms} AS ms,
            toUInt32(pow({_uniform(21)}, 2) * {NAMES}) AS page,
            page % 10 = 0 AS is_load,
            (0.6 + page / 25) * visit_pace AS pace,
            [{stages}] AS durations,
            [toUInt32(durations[2] * (0.7 + 0.3 * {_uniform(37)})), toUInt32(durations[3] * {_uniform(38)}),
                toUInt32(durations[6] * {_uniform(39)})] AS costs,
            toUInt32(120 * visit_pace * exp(0.5 * {_normal(33)})) AS server_ms
        SELECT '{APP}', fromUnixTimestamp64Milli(ms, 'UTC'), sipHash64(n),
            if(is_load, 'load', 'transition'), concat('page-', toString(page)),
            release, browser, browser_version, device, country, os, toUInt32(sipHash64(v)),
            toUInt32(sipHash64(v, 1)), if(is_load, {_skewed(50, _NAVIGATIONS, "n")}, 'soft'),
            if(is_load, {_skewed(51, _CACHES, "n")}, 'unknown'), if(is_load, 'content', 'paint'),
            if(is_load, concat('example.com/', toString(page)), ''), if(is_load, server_ms, 0),
            arrayMap(ms -> toUInt32(ms * 0.8), costs), tags,
            if({_uniform(27)} < 0.02, 'error', 'ok'), arraySum(durations) + cityHash64(n, 28) % 10,
            {list(STAGES)}, durations,
            if(is_load, ['connect', 'server'], []), if(is_load, [toUInt32(40 * visit_pace), server_ms], []),
            ['request', 'script', 'resource'],
            [concat('api.example.com/', toString(page), '/', toString(cityHash64(n, 34) % 4)),
                concat('example.com/chunk-', toString(cityHash64(n, 35) % 20), '.js'),
                concat('cdn.example.net/image-', toString(cityHash64(n, 36) % 100), '.png')],
            costs, ['request', 'template', 'paint'], [0, 0, 1]
        FROM {_visits(start_ms, end_ms, round(count / _MEAN_VISIT_EVENTS))} ARRAY JOIN range(size) AS place
        SETTINGS max_block_size = 16384, min_insert_block_size_rows = 4000000,
            min_insert_block_size_bytes = 2000000000
    """)
    store.execute(f"""
        INSERT INTO releases (app, release, first_ms, last_ms) SELECT app, release, min(ms), max(ms)
        FROM (SELECT app, release, toUnixTimestamp64Milli(time) AS ms FROM events
            WHERE time >= fromUnixTimestamp64Milli(toInt64({start_ms})))
        GROUP BY app, release
    """)
    minutes = range(start_ms - start_ms % MINUTE_MS, end_ms, MINUTE_MS)
    record_arrivals(store, ((minute_ms, False) for minute_ms in minutes))
