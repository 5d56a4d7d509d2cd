"""Several files, folders, Lighthouse reports and pair records."""

import io
import json
import sys

import numpy as np
import pytest

import rumline
from rumline_core.errors import InputError, NotMeasuredError
from rumline_gate.formats.inputs import read_table
from rumline_gate.pairs.record import (
    Harness,
    PairRecord,
    RecordedBuild,
    RecordedMetric,
    RecordedProblem,
    RecordedRule,
)
from testkit.lighthouse.reports import FCP, failed_report, report, save
from testkit.shared import DATA, needs_shared


def save_record(path, commit, day, lcp, **more):
    record = PairRecord(
        created=f"2026-03-{day:02d}T12:00:00Z",
        harness=Harness(name="browser", revision=1),
        fingerprint="f",
        rule=RecordedRule(tolerance=0.08, max_pairs=100),
        seed=1,
        order=["base"] * len(lcp),
        base=RecordedBuild(source="main"),
        head=RecordedBuild(source=".", commit=commit),
        series=[RecordedMetric(scenario="inbox", metric="lcp", base=[1.0] * len(lcp), head=lcp)],
        **more,
    )
    path.write_text(record.to_json())


def test_each_file_keeps_its_own_spelling(tmp_path):
    (tmp_path / "9.csv").write_text("Build;Value (s);fcp\na;1,5;7\n")
    (tmp_path / "10.jsonl").write_text('{"commit": "b", "value_ms": 900}\n{"commit": "b", "value_ms": 950}\n')
    (tmp_path / "labels.json").write_text("{}")
    (tmp_path / ".~lock.9.csv").write_text("locked")
    table = read_table([tmp_path, tmp_path / "9.csv"])
    assert table.require("build").texts() == ["a", "b", "b"]
    assert table.require("value").quantities().measured().values.tolist() == [1500, 900, 950]
    np.testing.assert_array_equal(table.find("fcp").quantities().measured().values, [7, np.nan, np.nan])
    assert table.place(2) == f"{tmp_path / '10.jsonl'}, line 2"
    assert [path.name for path in table.files] == ["9.csv", "10.jsonl"]
    assert "labels.json" in table.notices[0]
    with pytest.raises(InputError, match=r"10\.jsonl has no column 'fcp'"):
        table.require("fcp")


def test_another_script_called_data_js_is_passed_over(tmp_path):
    (tmp_path / "data.js").write_text("export const labels = [];")
    (tmp_path / "runs.json").write_text("[1, 2]")
    assert len(read_table(tmp_path)) == 2


def test_standard_input(monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(b"value\n3\n")))
    assert read_table("-").require("value").quantities().measured().values == [3]


def test_nothing_to_read(tmp_path):
    with pytest.raises(InputError, match="holds no table"):
        read_table(tmp_path)
    with pytest.raises(InputError, match=r"cannot read .*absent\.csv: No such file"):
        read_table(tmp_path / "absent.csv")
    save(tmp_path / "run.json", failed_report())
    with pytest.raises(NotMeasuredError, match="NO_FCP"):
        read_table(tmp_path)


def test_lighthouse_folders_are_builds(tmp_path):
    for second, (build, port, fcp) in enumerate(
        [("old", 4001, 1000), ("old", 4002, 2000), ("new", 4003, 2000)]
    ):
        document = report({FCP: fcp}, url=f"http://127.0.0.1:{port}/inbox", second=second)
        save(tmp_path / build / ".lighthouseci" / f"lhr-{second}.json", document)
    save(tmp_path / "new" / "manifest.json", [{"url": "x"}])
    save(tmp_path / "new" / "failed.json", failed_report())
    for paths in (tmp_path, [tmp_path / "new", tmp_path / "old"]):
        result = rumline.build_score(paths, "old")
        assert [(score.build, score.platform, score.score) for score in result.scores] == [
            ("old", "mobile", 0.5),
            ("new", "mobile", 0.75),
        ]
        assert result.references[0].pages == ("http://localhost/inbox",)
        assert "NO_FCP" in result.warnings[0]
    assert read_table(tmp_path / "old").require("build").texts()[0] == "lhr-0"
    with pytest.raises(InputError, match="higher is better"):
        rumline.build_score(tmp_path, "old", metrics="score")


def test_pair_records_give_the_heads_samples(tmp_path):
    save_record(tmp_path / "a.json", "bbbbbbb", 2, [300.0, None])
    save_record(tmp_path / "b.json", "aaaaaaa", 1, [100.0, 300.0])
    save_record(
        tmp_path / "c.json", "ccccccc", 3, [1.0], problem=RecordedProblem(code="x", reason="the page crashed")
    )
    table = read_table(tmp_path)
    assert table.require("series").texts() == ["inbox/lcp"] * 4
    assert "the page crashed" in table.notices[0]
    scores = rumline.build_score(tmp_path, "aaaaaaa", metrics="lcp").scores
    assert [(score.build, score.score) for score in scores] == [("aaaaaaa", 0.5), ("bbbbbbb", 0.75)]

    save(tmp_path / "d.json", json.loads((tmp_path / "a.json").read_text()) | {"version": 99})
    with pytest.raises(InputError, match="format version '99'"):
        read_table(tmp_path)


@pytest.mark.slow
@needs_shared
def test_the_real_tables_are_read_as_they_are():
    paths = [path for path in DATA.rglob("*.csv") if path.parent.name != "rtt" or path.stem == "17783"]
    assert len(paths) > 15
    for path in paths:
        names, *rows = (line.split(",") for line in path.read_text().splitlines())
        table = read_table(path)
        assert [column.name for column in table.columns()] == names
        at = names.index("value") if "value" in names else -1
        np.testing.assert_array_equal(
            table.columns()[at].quantities().measured().values, [float(row[at] or "nan") for row in rows]
        )
        if column := table.find("timestamp"):
            assert column.times_ms().tolist() == [1000 * int(cell) for cell in column.texts()]


@needs_shared
def test_the_real_reports_are_read_but_for_the_old_and_the_failed_one():
    table = read_table(DATA / "lighthouse")
    assert len(set(table.require("build").texts())) == len(list((DATA / "lighthouse").glob("*.json"))) - 2
    assert sum(notice.startswith("skipped") for notice in table.notices) == 2
