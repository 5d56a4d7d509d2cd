import itertools
import subprocess
import sys

import numpy as np
import pytest

from rumline import find_segments
from testkit.labelled_incidents import score
from testkit.shared import DATA, needs_shared

SHARES = {
    "country": {"DE": 0.4, "US": 0.3, "FR": 0.15, "IN": 0.1, "BR": 0.05},
    "os": {"windows": 0.5, "android": 0.3, "ios": 0.2},
    "tag.plan": {"free": 0.8, "pro": 0.2},
    "name": {"/": 0.6, "/cart": 0.3, "/pay": 0.1},
}


def cells(seed, *hit, events=50_000, rise=5, surge=None):
    """Phones in India are always bad. `surge` is a segment whose traffic grows twentyfold."""
    rng, made = np.random.default_rng(seed), []
    for values in itertools.product(*SHARES.values()):
        labels = dict(zip(SHARES, values, strict=True))
        count = events * np.prod([SHARES[dimension][value] for dimension, value in labels.items()])
        bad = 0.3 if (labels["country"], labels["os"]) == ("IN", "android") else 0.02
        base = rng.poisson(4 * count)
        head = rng.poisson(count * (20 if surge and surge.items() <= labels.items() else 1))
        worse = min(1, bad * rise) if any(where.items() <= labels.items() for where in hit) else bad
        counts = {"base_bad": rng.binomial(base, bad), "head_bad": rng.binomial(head, worse)}
        made.append({"labels": labels, "base_count": base, "head_count": head, **counts})
    return made


def cell(labels, *counts):
    return {
        "labels": labels,
        **dict(zip(("base_bad", "base_count", "head_bad", "head_count"), counts, strict=True)),
    }


@pytest.mark.slow
@needs_shared
def test_the_real_incidents():
    found = score(DATA / "incidents")
    assert (found.alarms, found.earlier) == (68, 39)
    assert found.on_target, found


@pytest.mark.parametrize(
    "where",
    [
        {},
        {"country": "BR"},
        {"country": "DE"},
        {"tag.plan": "free"},
        {"country": "BR", "os": "ios"},
        {"name": "/cart", "tag.plan": "pro", "os": "android"},
    ],
)
def test_the_planted_segment_comes_first_in_its_fewest_dimensions(where):
    assert [find_segments(cells(seed, where))[0].where for seed in range(5)] == [where] * 5


def test_two_separate_faults_are_not_called_everyone():
    hit = [{"country": "DE"}, {"country": "US"}]
    assert [found.where for found in find_segments(cells(0, *hit))[:2]] == hit


@pytest.mark.parametrize("events", [500, 50_000, 5_000_000])
@pytest.mark.parametrize("surge", [None, {"country": "IN", "os": "android"}])
def test_neither_noise_nor_a_change_of_mix_is_a_finding(events, surge):
    assert not any(find_segments(cells(seed, events=events, surge=surge)) for seed in range(5))


def test_a_candidate_has_its_counts():
    found = find_segments(
        [cell({"cdn": "3"}, 9, 900, 40, 115)] * 2 + [cell({"cdn": "5"}, 90, 9000, 20, 2000)]
    )
    assert (found[0].where, found[0].head_bad, found[0].head_count) == ({"cdn": "3"}, 80, 230)
    assert found[0].expected_bad == pytest.approx(2.3, abs=0.01)


@pytest.mark.parametrize(
    ("given", "first"),
    [
        ([], None),
        ([cell({"cdn": "3"}, 0, 0, 0, 0)], None),
        ([cell({"cdn": "3"}, 0, 0, 50, 100)], None),
        ([cell({"cdn": "3"}, 50, 100, 0, 100)], None),
        ([cell({"cdn": "3"}, 100, 100, 100, 100)], None),
        ([cell({"cdn": "3"}, 1, 1000, 1, 1000), cell({"cdn": "new"}, 0, 0, 500, 1000)], None),
        ([cell({}, 0, 1000, 100, 100)], {}),
        ([cell({"cdn": "3"}, 1000, 100_000, 2000, 100_000)], {}),
        ([cell({"cdn": "3"}, 0, 900, 0, 900), cell({"cdn": "3", "p2p": "1"}, 0, 900, 90, 900)], {"p2p": "1"}),
    ],
)
def test_edges(given, first):
    assert next((found.where for found in find_segments(iter(given))), None) == first


@pytest.mark.parametrize(
    ("bad", "said"),
    [
        ("text", "cell 1 must be a mapping"),
        ({"labels": {}}, "base_bad of cell 1 must be a count, not 'None'"),
        (cell({}, 1, "9", 1, 9), "base_count of cell 1 must be a count"),
        (cell({}, 1, 9, -1, 9), "head_bad of cell 1 must be a count"),
        (cell({}, 1, 9, 1, float("nan")), "head_count of cell 1 must be a count"),
        (cell({}, 1, 9, 10, 9), "head_bad of cell 1 is greater than its head_count"),
    ],
)
def test_a_bad_cell_is_named(bad, said):
    with pytest.raises(ValueError, match=said):
        find_segments([cell({}, 1, 9, 1, 9), bad])


def test_it_needs_no_database():
    program = "import sys, rumline; rumline.find_segments([]); print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", program], capture_output=True, text=True, check=True
    ).stdout
    assert not {"chdb", "clickhouse_connect", "pyarrow", "starlette"} & set(loaded.split())
