"""Units, their conversion and their directions."""

import pytest

from rumline_core.errors import InputError
from rumline_gate.tables.names import split_unit
from rumline_gate.tables.units import Unit, parse_unit


@pytest.mark.parametrize(
    ("text", "unit"),
    [
        ("µs", Unit("ms", 1e-3, False)),
        ("ns/op", Unit("ms", 1e-6, False)),
        ("s/iter", Unit("ms", 1e3, False)),
        ("B/op", Unit("bytes", 1, False)),
        ("KiB", Unit("bytes", 1024, False)),
        ("allocs/op", Unit("allocs", 1, False)),
        ("ops/sec", Unit("ops/s", 1, True)),
        ("ops/ms", Unit("ops/s", 1000, True)),
        ("Requests per second", Unit("ops/s", 1, True)),
        ("rows/min", Unit("rows/s", 1 / 60, True)),
        ("FPS", Unit("ops/s", 1, True)),
        ("MB/s", Unit("bytes/s", 1e6, True)),
        ("Mbit/s", Unit("bytes/s", 125_000, True)),
        ("errors/s", Unit("errors/s", 1, False)),
        ("%", Unit("%", 1, None)),
        ("points", None),
        ("1006 ops/s", None),
        ("", None),
    ],
)
def test_a_unit_has_a_base_and_a_direction(text, unit):
    assert parse_unit(text) == unit


@pytest.mark.parametrize(
    ("name", "unit"),
    [
        ("throughput (req/s)", "req/s"),
        ("ops/s", "ops/s"),
        ("parse_ops_per_sec", "ops/sec"),
        ("rowsPerSecond", "rows/second"),
        ("scroll fps", "fps"),
        ("bundle_kb", "kb"),
        ("loadTimeMs", "ms"),
        ("load/ms", "ms"),
        ("load/s", "s"),
        ("process/s", "s"),
        ("tokens/s", "tokens/s"),
        ("insert Rows / sec", "rows / sec"),
        ("latency at 100 rps", None),
        ("latency_5k_requests_per_second", None),
        ("parse_v2_ops_per_sec", "ops/sec"),
        ("run_1_ms", "ms"),
        ("Time in s", "s"),
        ("load_min", None),
        ("variant_b", None),
        ("performance_score", None),
    ],
)
def test_a_name_may_end_with_a_unit(name, unit):
    assert split_unit(name)[1] == unit


def test_a_first_row_of_rates_is_not_a_row_of_units(read):
    assert len(read("base,head\n1006 ops/s,507 ops/s\n1008 ops/s,513 ops/s\n")) == 2


def test_a_measurement_is_not_taken_for_the_column_that_its_name_starts_with(read):
    table = read("page_bytes,load_errors,value (req/s),units\n1,2,3,4\n5,6,7,8\n")
    assert (table.find("page"), table.find("loadtime")) == (None, None)
    assert table.require("value").quantities().measured().unit == "req/s"
    assert table.require("load_errors").quantities().measured().values.tolist() == [2, 6]


def test_google_benchmarks_csv_names_its_unit_column_otherwise(read):
    table = read("name,real_time,time_unit\na,800,us\na,1.6,ms\n")
    assert table.require("real_time").quantities().measured().values.tolist() == [0.8, 1.6]


def test_each_series_has_its_own_unit(read):
    table = read("series,value,unit\na,800,us\na,1.6,ms\nb,2,ops/ms\nb,,\nc,1 kB,\nc,1,MB\n")
    quantities = table.require("value").quantities()
    time, rate, size = (quantities.measured([row, row + 1]) for row in (0, 2, 4))
    assert (time.values.tolist(), time.unit, time.higher_is_better) == ([0.8, 1.6], "ms", False)
    assert (rate.values[0], rate.unit, rate.higher_is_better) == (2, "ops/ms", True)
    assert (rate.in_base_unit().values[0], rate.in_base_unit().unit) == (2000, "ops/s")
    assert size.values.tolist() == [1e3, 1e6]
    with pytest.raises(InputError, match=r"line 4, column 'value': '2' in 'ops/ms' cannot be compared"):
        quantities.measured([1, 2])
