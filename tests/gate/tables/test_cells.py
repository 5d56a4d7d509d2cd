"""Numbers, times and names."""

import re
from datetime import UTC, datetime

import numpy as np
import pytest

from rumline_core.errors import InputError
from rumline_gate.tables import Spelling

NAN = float("nan")
MOMENT_MS = datetime(2026, 3, 14, 17, 30, tzinfo=UTC).timestamp() * 1000
DAY_MS = datetime(2026, 3, 14, tzinfo=UTC).timestamp() * 1000


def column(read, cells, delimiter=",", name="value", **spelling):
    rows = "".join(f'r{at}{delimiter}"{cell}"\n' for at, cell in enumerate(cells))
    return read(f"page{delimiter}{name}\n{rows}", **spelling).columns()[1]


@pytest.mark.parametrize(
    ("cells", "delimiter", "numbers"),
    [
        (["178.925", "178.706"], ",", [178.925, 178.706]),
        (["2", "1.234"], "\t", [2, 1.234]),
        (["1,234", "2,345"], ";", [1.234, 2.345]),
        (["1,234", "12,5"], ",", [1.234, 12.5]),
        (["1,234", "1,234.5"], ",", [1234, 1234.5]),
        (["850", "1,020"], ",", [850, 1020]),
        (["850", "1.020"], ";", [850, 1020]),
        (["1.234", "0.234"], ";", [1.234, 0.234]),
        (["1\u00a0234,5", "1\u202f000"], ";", [1234.5, 1000]),
        (["1’234.5", "1,23,456"], ",", [1234.5, 123456]),
        (["1.5E+03", "−2", "+.5", "１２"], ",", [1500, -2, 0.5, 12]),
        (["1,5E+03"], ";", [1500]),
        (["", "NA", "n/a", "NaN", "null", "#N/A", "-", "7"], ",", [NAN] * 7 + [7]),
        (["1.5 s", "2s"], ",", [1.5, 2]),
        (["1.5 s", "850 ms", "20 µs"], ",", [1500, 850, 0.02]),
    ],
)
def test_numbers(read, cells, delimiter, numbers):
    np.testing.assert_allclose(column(read, cells, delimiter).quantities().measured().values, numbers)


@pytest.mark.parametrize(
    ("cells", "delimiter", "message"),
    [
        (["1,234", "2,345"], ",", "line 2, column 'value': '1,234' is ambiguous"),
        (["1.234", "2.345"], ";", "--decimal point or --decimal comma"),
        (["850", "1.020"], "\t", "line 3, column 'value': '1.020' is ambiguous"),
        (["1.5", "2,5"], ";", "'2,5' does not fit the column's decimal point"),
        (["inf"], ",", "'inf' is not a number"),
        (["1_000"], ",", "is not a number"),
        (["1.2.3"], ",", "is not a number"),
        (["#DIV/0!"], ",", "is not a number"),
        (["1e999"], ",", "too large"),
        (["1 kB", "1 ms"], ",", "cannot be compared"),
        (["1.2 s", "850"], ",", "'850' has no unit"),
    ],
)
def test_numbers_in_doubt_are_refused(read, cells, delimiter, message):
    with pytest.raises(InputError, match=re.escape(message)):
        column(read, cells, delimiter).quantities().measured()


def test_a_flag_or_another_column_settles_the_decimal_mark(read):
    assert column(read, ["1,234"], decimal="point").quantities().measured().values == [1234]
    assert column(read, ["1,234"], decimal="comma").quantities().measured().values == [1.234]
    assert read("base\thead\n1.234\t12,5\n").require("base").quantities().measured().values == [1234]
    assert read("release;value\n2.14;1,234\n").require("value").quantities().measured().values == [1.234]


@pytest.mark.parametrize(
    "cell",
    [
        "2026-03-14T17:30:00Z",
        "2026-03-14 23:00:00.000+05:30",
        "2026-03-14 18:30:00 +0100",
        "2026-03-14 17:30:00 UTC",
        "2026/3/14 17:30",
        "14.03.2026 17:30",
        "14/03/2026, 17:30",
        "3/14/26 5:30 PM",
        "Mar 14, 2026, 5:30:00\u202fPM",
        "Sat, 14 Mar 2026 17:30:00 GMT",
        "Sat Mar 14 10:30:00 2026 -0700",
        "Sat Mar 14 2026 18:30:00 GMT+0100 (Central European Standard Time)",
        "14 March 2026 18:30 CET",
        "20260314173000",
        "1773509400",
        "1773509400.0",
        "1,773,509,400",
        "1773509400000",
        "1773509400000000000",
        "46095,7291666667",
    ],
)
def test_one_moment_in_many_spellings(read, cell):
    np.testing.assert_array_equal(column(read, [cell, ""], ";").times_ms(), [MOMENT_MS, NAN])


@pytest.mark.parametrize("cell", ["2026-03-14", "20260314", "14-Mar-26", "14. 3. 2026", "46095"])
def test_one_day_in_many_spellings(read, cell):
    assert column(read, [cell]).times_ms() == [DAY_MS]


def test_the_order_of_day_and_month(read):
    with pytest.raises(InputError, match=r"line 3.*2026-01-02 or 2026-02-01; give --date-order dmy or"):
        column(read, ["01/01/2026", "01/02/2026"]).times_ms()
    first_of_march = DAY_MS - 13 * 86_400_000
    assert column(read, ["01/03/2026", "14/03/2026"]).times_ms()[0] == first_of_march
    assert column(read, ["03/01/2026"], date_order="mdy").times_ms()[0] == first_of_march
    with pytest.raises(InputError, match=r"line 3.*order of the column's other dates"):
        column(read, ["14/03/2026", "03/14/2026"]).times_ms()


@pytest.mark.parametrize(
    "cell", ["yesterday", "17:30", "14 March", "2026-02-30", "2026-03-14 17:30 IST", "-5"]
)
def test_what_is_no_time_is_refused(read, cell):
    with pytest.raises(InputError, match=r"line 2, column 'value': .* is not a time"):
        column(read, [cell]).times_ms()


def test_a_column_called_time(read):
    assert read("Date;Time;value\n14.03.2026;17:30;1\n").find("timestamp").times_ms() == [MOMENT_MS]
    assert read("time,value\n1773509400,1\n").find("timestamp").times_ms() == [MOMENT_MS]
    assert read("commit,time\nabc,12.5\n").find("timestamp") is None


def test_finding_columns(read):
    table = read("Commit,build,Speed,speed,os\nabc,7,1,2,Linux\nabd,8,1,2,LINUX\nabe,9,1,2,Linux\n")
    assert table.require("build").name == "build"
    assert table.require("build", chosen="COMMIT").texts() == ["abc", "abd", "abe"]
    assert table.require("platform").keywords() == ["Linux"] * 3
    assert read("series,value\nmB,1\nMB,2\n").require("series").keywords() == ["mB", "MB"]
    assert table.find("platform", chosen="") is None
    assert table.require("speed").texts() == ["2"] * 3
    with pytest.raises(InputError, match=r"columns 3 \('Speed'\) and 4 \('speed'\) could each be"):
        table.find("SPEED")
    with pytest.raises(InputError, match=r"no column 'page', only 'Commit', .* with --page-column"):
        table.require("page", flag="--page-column")
    with pytest.raises(InputError, match=r"no column 'x' \(from --page-column\)"):
        table.find("page", chosen="x", flag="--page-column")


@pytest.mark.parametrize(
    "spelling", [{"decimal": "x"}, {"date_order": "x"}, {"encoding": "x"}, {"encoding": "hex"}]
)
def test_a_bad_flag_is_named(spelling):
    with pytest.raises(InputError, match=f"--{next(iter(spelling)).replace('_', '-')} must"):
        Spelling(**spelling)
