"""The same table, saved in many ways."""

import csv
import gzip
import io
import json
import re
import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rumline_core.errors import InputError
from rumline_gate.tables.delimited import read_delimited

CLEAN = "build,page,loadtime\n0041e57,café,931.5\n0041e57,inbox,1204\na1b2c3d,inbox,88.25\n"
HEADER, BODY = CLEAN.split("\n", 1)
COLUMNS = {
    "build": ["0041e57", "0041e57", "a1b2c3d"],
    "page": ["café", "inbox", "inbox"],
    "loadtime": [931.5, 1204, 88.25],
}
ROWS = [list(row) for row in zip(*COLUMNS.values(), strict=True)]
RECORDS = [dict(zip(COLUMNS, row, strict=True)) for row in ROWS]
GERMAN = CLEAN.replace(",", ";").replace(".", ",")

SAVED = {
    "clean": CLEAN,
    "tabs": CLEAN.replace(",", "\t"),
    "semicolons and decimal commas": GERMAN,
    "thousands points": GERMAN.replace("1204", "1.204"),
    "declared delimiter": "sep=:\n" + CLEAN.replace(",", ":"),
    "aligned with spaces": CLEAN.replace(",", "    "),
    "markdown": "| build | page | loadtime |\n|---|---|--:|\n"
    + "".join(f"| {' | '.join(map(str, row))} |\n" for row in ROWS),
    "psql": " build | page | loadtime\n-------+------+----\n" + BODY.replace(",", " | ") + "(3 rows)\n",
    "code fence": f"```csv\n{CLEAN}```\n",
    "utf-8 mark": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.replace(",", "\t").replace("\n", "\r\n").encode("utf-16"),
    "utf-16 with no mark": CLEAN.encode("utf-16-be"),
    "utf-32": CLEAN.encode("utf-32"),
    "windows-1252": CLEAN.encode("cp1252"),
    "separate accents": unicodedata.normalize("NFD", CLEAN),
    "gzip": gzip.compress(CLEAN.encode(), mtime=0),
    "old mac line ends": CLEAN.replace("\n", "\r"),
    "doubled carriage returns": CLEAN.replace("\n", "\r\r\n"),
    "title": '"Nightly" results, March\n\n' + CLEAN,
    "padded title and details": "Load times;;\nPlatform;Linux;\nRuns;25;\n;;\n" + GERMAN,
    "group names above": "Where,,Values\n" + CLEAN,
    "comments": f'# made by "bench\n{HEADER}\n# it\'s "warm\n{BODY}#end\n',
    "commented header": "# " + CLEAN,
    "blank rows": CLEAN.replace("\n", "\n\n  \n,,\n"),
    "letter case": "BUILD,Page,Load Time (ms)\n" + BODY,
    "aliases": "commit,URL,loadtime_ms\n" + BODY,
    "wrapped name": 'build,page,"Load time\n(ms)"\n' + BODY,
    "row of units": f"{HEADER}\n,,ms\n{BODY}",
    "row of no units": f"{HEADER}\n,,-\n{BODY}",
    "seconds": "build,page,load [s]\n0041e57,café,0.9315\n0041e57,inbox,1.204\na1b2c3d,inbox,0.08825\n",
    "spaces and quotes": re.sub(r"[^,\n]+", r' "\g<0>" ', CLEAN),
    "trailing delimiters": CLEAN.replace("\n", ",,\n"),
    "note in an unnamed column": CLEAN.replace("\n", ",\n").replace("1204,", "1204,rerun"),
    "excel's text formula": CLEAN.replace("0041e57", '="0041e57"'),
    "pandas index": f",{HEADER}\n" + "".join(f"{at},{line}\n" for at, line in enumerate(BODY.splitlines())),
    "joined files": CLEAN.replace("a1b2c3d", f"\ufeff{HEADER.upper()}\na1b2c3d"),
    "totals": CLEAN + "Total,,2223.75\nExported by bench 2.1\n",
    "json": json.dumps(RECORDS, indent=2),
    "json in utf-16": json.dumps(RECORDS).encode("utf-16"),
    "json lines": "// nightly\n" + "\n\n".join(map(json.dumps, RECORDS)),
    "json lines of arrays": "\n".join(map(json.dumps, [list(COLUMNS), *ROWS])),
    "json arrays": json.dumps([list(COLUMNS), *ROWS]),
    "json columns": json.dumps(COLUMNS),
    "json wrapper": json.dumps({"build": "of the harness", "tags": ["a", "b"], "results": RECORDS}),
    "json nested": json.dumps([{**row, "loadtime": {"load": row["loadtime"]}} for row in RECORDS]),
    "json by build": json.dumps(
        [
            {
                "build": "0041e57",
                "runs": [{"page": "café", "load": [931.5]}, {"page": "inbox", "load": [1204]}],
            },
            {"build": "a1b2c3d", "env": {"build": "gcc"}, "runs": [{"page": "inbox", "load": ["88.25"]}]},
        ]
    ).replace('"load"', '"loadtime"'),
    "pandas columns": json.dumps({name: dict(enumerate(cells)) for name, cells in COLUMNS.items()}),
    "pandas split": json.dumps({"columns": list(COLUMNS), "index": [0, 1, 2], "data": ROWS}),
    "pandas index json": json.dumps(dict(enumerate(RECORDS))),
}


@pytest.mark.parametrize("content", SAVED.values(), ids=SAVED)
def test_every_form_gives_the_clean_table(read, content):
    table = read(content)
    assert table.require("build").texts() == COLUMNS["build"]
    assert table.require("page").texts() == COLUMNS["page"]
    assert table.require("loadtime").quantities().measured().in_base_unit().values.tolist() == pytest.approx(
        COLUMNS["loadtime"], rel=1e-12
    )


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        (",,\n,,\n", "is empty"),
        (HEADER, "has a header and no rows"),
        ("388,396\n390,401\n", "line 1: found '388,396' and no header"),
        ("Title\n\n" + CLEAN.replace("88.25", "88,25"), "line 6: the row has 4 cells and the header 3"),
        (CLEAN.replace("\n", ",\n").replace("88.25", "88,25"), "line 4: the row has 5 cells"),
        (CLEAN.replace("café", '"café'), "line 2: a quotation mark is not closed"),
        (b"PK\x03\x04sheet", "save the sheet as CSV"),
        (CLEAN.encode() + "a,b,1".encode("utf-16-le"), "line 5: this is not text"),
        (gzip.compress(CLEAN.encode(), mtime=0)[:-9], "cut-off gzip"),
        (CLEAN.encode("utf-16")[:-1], "not valid utf-16"),
        ('{"a": 1}\n{"a": 2', "line 2, character 8: not valid JSON: it is cut off"),
        ('[{"a": 1},]', "a comma stands before a closing bracket"),
        ('{"a": 1, "a": 2}', "two values for 'a'"),
        ('{"a": [1, 2], "b": [3]}', "equally long, but 'a' has 2, 'b' has 1"),
        ("[]", "has no rows"),
        ("[" * 100_000, "nested too deeply"),
    ],
    ids=lambda value: repr(value)[:30],
)
def test_a_broken_file_is_refused_with_the_cause(read, content, message):
    with pytest.raises(InputError, match=re.escape(message)) as caught:
        read(content)
    assert "runs.csv" in str(caught.value)


def test_what_is_left_out_or_assumed_is_told(read):
    assert "line 5: left out the footer 'Total'" in read(CLEAN + "Total,,2223.75\n").notices[0]
    cyrillic = "page,value\nвход,1\n".encode("cp1251")
    assert "--encoding" in read(cyrillic).notices[0]
    table = read(cyrillic, encoding="cp1251")
    assert (table.require("page").texts(), table.notices) == (["вход"], ())


@pytest.mark.parametrize(
    ("content", "first_column"),
    [
        ("metric,value\ntotal,1\nlcp,2\ntotal,3\n", ["total", "lcp", "total"]),
        ("metric,value\nmean,1\nmedian,2\n", ["mean", "median"]),
        ("build,value\n#11,1\n#12,\n", ["#11", "#12"]),
        ("build,value,note\n7,1\n8\n", ["7", "8"]),
        ("Results, March\nwho,speed\nx,NA\ny,2\n", ["x", "y"]),
        ("commit,1024,2048\nabc,1,2\n", ["abc"]),
        ('Times\nvalue\n1,5\n""\n\n2,5\n', ["1,5", "", "2,5"]),
        ("12\n13.5\n", ["12", "13.5"]),
        ("[12, null, 2.10]", ["12", "", "2.10"]),
    ],
)
def test_rows_that_look_odd_are_kept(read, content, first_column):
    assert read(content).columns()[0].texts() == first_column


def test_a_fault_names_the_line_in_the_file(read):
    table = read('Title\n\npage,value\n"two\nlines",1\n\ninbox,about 5\n')
    with pytest.raises(InputError, match=r"runs\.csv, line 7, column 'value': 'about 5' is not a number"):
        table.require("value").quantities().measured()


@pytest.mark.slow
@given(
    pages=st.lists(st.text("abЖ ,;|\t\"'=#-", max_size=8).map("/{}/".format), min_size=1, max_size=6),
    delimiter=st.sampled_from(",;\t|"),
)
def test_what_a_csv_writer_wrote_is_read_back(pages, delimiter):
    text = io.StringIO()
    rows = [["page", "value"], *([page, at] for at, page in enumerate(pages))]
    csv.writer(text, delimiter=delimiter, lineterminator="\n").writerows(rows)
    assert read_delimited(text.getvalue(), "f", []).cells[0] == pages


@pytest.mark.parametrize("text", ["value\n-\n1\n2\n", "value,other\n-,-\n1,3\n2,4\n"])
def test_dashes_under_the_header_are_no_run(read, text):
    table = read(text)
    assert table.require("value").texts() == ["1", "2"]
    assert "line 2: left out a row of dashes" in table.notices[0]


def test_dashes_are_a_run_where_the_file_marks_missing_values_so(read):
    assert len(read("value\n-\n1\n-\n2\n")) == 4


@pytest.mark.parametrize("start", ["value\nabout 5", "latency\ninf", "latency\n#DIV/0!"])
def test_a_damaged_first_value_is_not_taken_for_the_header(read, start):
    with pytest.raises(InputError, match="line 2"):
        read(f"{start}\n1\n2\n3\n").columns()[0].quantities().measured()


def test_an_empty_last_column_does_not_join_the_names(read):
    assert [column.name for column in read("inbox,search\n1,\n2,\n").columns()] == ["inbox", "search"]


def test_one_name_alone_is_a_header_with_no_rows(read):
    with pytest.raises(InputError, match="a header and no rows"):
        read("value\n")


@pytest.mark.parametrize("name", ["вход", "é", "ÀÉÎ", "Ã", "µs"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le"])
def test_a_short_file_in_unicode_is_not_taken_for_another_encoding(read, name, encoding):
    table = read(f"page,value\n{name},1\n".encode(encoding))
    assert (table.require("page").texts(), table.notices) == ([name], ())
