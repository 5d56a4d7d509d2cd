"""No input gives a 5xx, and whatever is accepted can be stored."""

import json
import random
from urllib.parse import urlencode

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rumline_collector.counters import ACCEPTED
from rumline_collector.records import EVENTS, read_records
from testkit.intake import open_intake
from testkit.store import event, put, record

pytestmark = pytest.mark.slow

texts = st.text(st.characters(codec=None, exclude_categories=()), max_size=8) | st.just("\ud800")
numbers = st.integers(0, 5000) | st.floats() | st.sampled_from([10**30, 10**400, -1, 2**63])
anything = st.recursive(
    st.none() | st.booleans() | numbers | texts,
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(texts, inner, max_size=2),
    max_leaves=4,
)
durations = st.dictionaries(texts | st.just("dns"), numbers, max_size=3) | anything
events = st.fixed_dictionaries(
    {"name": texts, "total": st.integers(0, 5000) | numbers},
    optional={"id": anything, "age": numbers, "kind": anything, "stages": durations, "network": durations},
)
beacons = st.fixed_dictionaries(
    {"app": st.just("any") | anything, "events": st.lists(events | anything, max_size=6)},
    optional={"release": texts, "dropped": durations},
)
flat = st.dictionaries(st.sampled_from(["name", "total", "age", "id"]) | texts, texts | numbers, max_size=4)


@pytest.fixture(scope="module")
def intake(tmp_path_factory):
    with open_intake(tmp_path_factory.mktemp("intake"), limits={"apps": 10_000}) as intake:
        yield intake


def test_no_input_fails_and_all_that_is_accepted_is_stored(intake, store):
    @settings(max_examples=250)
    @given(beacons, flat, st.binary(max_size=40), st.booleans())
    def send(beacon, fields, noise, escaped):
        body = json.dumps(beacon, ensure_ascii=escaped).encode(errors="surrogatepass")
        place = random.Random(len(body)).randrange(len(body))
        form = urlencode({"app": "any", "name": "n", "total": 1} | fields, errors="surrogatepass").encode()
        header = {name: noise.decode("latin-1") for name in ("user-agent", "origin", "x-forwarded-for")}
        answers = [
            intake.request(body, headers=header),
            intake.request(body[:place] + noise + body[place:]),
            intake.request(query=form, method="GET"),
            intake.request(noise, query=noise),
            intake.request(noise, headers={"content-encoding": "gzip"}),
        ]
        assert {answer.status for answer in answers} <= {204, 400}

    send()
    accepted = intake.shared.total(ACCEPTED)
    assert put(store, intake.take_records()).events == accepted > 100


@given(st.binary(max_size=30), st.integers(0, 400))
def test_the_spool_reader_gives_only_rows_that_were_written(noise, place):
    lines = [record([event(total)], 1) for total in range(3)]
    data = b"".join(lines)
    contents = read_records(data[:place] + noise + data[place:])
    read = contents.rows.get(EVENTS, [])
    assert set(read) <= {line[11:-1] for line in lines}
    assert len(read) >= 2
    assert len(read) == 3 or contents.damaged
