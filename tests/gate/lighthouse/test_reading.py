import gzip
import json

import numpy as np
import pytest

from rumline_gate.lighthouse.reader import read_run
from testkit.lighthouse.reports import CLS, LCP, METRICS, TBT, failed_report, report, save, save_runs
from testkit.shared import DATA, needs_shared

REAL = DATA / "lighthouse"


@pytest.mark.slow
@needs_shared
def test_every_real_report_gives_lighthouses_own_score_and_sub_scores(rumline):
    files = [file for file in REAL.iterdir() if "5-6-0" not in file.name and "error" not in file.name]
    assert len(files) >= 12
    for file in files:
        report = json.loads(file.read_text())
        result = rumline("lighthouse", "score", file, "--json").json
        assert result["score"] == round(100 * report["categories"]["performance"]["score"]), file.name
        assert (result["runs"], result["low"], result["high"]) == (1, None, None)
        for metric, found in result["metrics"].items():
            assert found["points"] / found["most_points"] == pytest.approx(report["audits"][metric]["score"])


@needs_shared
def test_real_reports_of_version_5_and_of_a_failed_run_are_named_as_such(rumline):
    old = rumline("lighthouse", "score", REAL / "lh-5-6-0-verge-a.json")
    assert (old.code, "version 5 ('5.6.0')" in old.err) == (2, True)
    failed = rumline("lighthouse", "score", REAL / "local-12.8.2-runtime-error.json")
    assert (failed.code, "ERRORED_DOCUMENT_REQUEST" in failed.err) == (4, True)


@needs_shared
@pytest.mark.parametrize("form_factor", ["mobile", "desktop"])
def test_the_curves_and_rounding_are_those_of_each_version(tmp_path, form_factor):
    published = json.loads((DATA / "lighthouse-curves.json").read_text())
    spans = {"v6-v7": "6.0 7.5", "v8-v9.2": "8.0 9.2", "v9.3-v9.6": "9.3 9.6", "v10-v13": "10.0 13.8"}
    for span, versions in spans.items():
        metrics = {name: metric for name, metric in published[span]["metrics"].items() if metric["weight"]}
        for version in versions.split():
            document = report({"interactive": 1}, version=f"{version}.0", form_factor=form_factor)
            references = [{"id": name, "weight": metric["weight"]} for name, metric in metrics.items()]
            document["categories"]["performance"]["auditRefs"] = references
            scoring = read_run(save(tmp_path / "r.json", document)).scoring
            assert scoring.rounds_down == (published[span]["subscore_rounding"] == "boost_floor")
            assert {c.metric: {"p10": c.p10, "median": c.median} for c in scoring.curves} == {
                name: metric[form_factor] for name, metric in metrics.items()
            }


@pytest.mark.parametrize(
    ("agent", "form_factor"), [("X11; Linux", "desktop"), ("Linux; Android 9", "mobile")]
)
def test_version_6_without_emulation_is_scored_for_the_device_that_it_ran_on(tmp_path, agent, form_factor):
    settings, environment = {"emulatedFormFactor": "none"}, {"hostUserAgent": agent}
    document = report(version="6.4.1", configSettings=settings, environment=environment)
    assert read_run(save(tmp_path / "r.json", document)).form_factor == form_factor


def test_the_control_points_score_exactly_90_and_50_and_zero_scores_100(tmp_path):
    scoring = read_run(save(tmp_path / "r.json", report())).scoring
    values = np.array([[c.p10, c.median, 0] for c in scoring.curves]).T
    assert scoring.rounded_points(values).sum(axis=1) == pytest.approx([90, 50, 100])


def test_a_report_that_carries_its_own_curves_is_scored_by_them(tmp_path, rumline):
    document = report(version="14.0.0")
    for audit in document["audits"].values():
        audit["scoringOptions"] = {"p10": audit["numericValue"] / 2, "median": audit["numericValue"]}
    assert rumline("lighthouse", "score", save(tmp_path / "r.json", document), "--json").json["score"] == 50


@pytest.mark.parametrize(
    "encode",
    [
        lambda text: gzip.compress(text.encode()),
        lambda text: text.encode("utf-8-sig"),
        lambda text: text.encode("utf-16"),
        lambda text: f'{{"id": "x", "lighthouseResult": {text}}}'.encode(),
        lambda text: gzip.compress(f'{{"lighthouseResult": {text}}}'.encode()),
    ],
    ids=["gzip", "bom", "utf-16", "pagespeed", "gzipped-pagespeed"],
)
def test_wrapped_and_encoded_reports_read_as_plain_ones(tmp_path, encode):
    plain = read_run(save(tmp_path / "r.json", report({LCP: 4321})))
    (tmp_path / "r.json").write_bytes(encode(json.dumps(report({LCP: 4321}))))
    assert read_run(tmp_path / "r.json") == plain


def test_a_folder_is_read_in_time_order_without_its_other_files(tmp_path, rumline):
    save(tmp_path / "a.json", report({LCP: 3100}, second=2))
    (tmp_path / "b.JSON.gz").write_bytes(gzip.compress(json.dumps(report({LCP: 2900}, second=1)).encode()))
    save(tmp_path / "manifest.json", [{"url": "x"}])
    for name in ("a.html", "a-0.trace.json", "._a.json"):
        (tmp_path / name).write_text("<not json")
    result = rumline("lighthouse", "score", tmp_path, tmp_path / "a.json", "--json").json
    assert [sample["values"][LCP] for sample in result["samples"]] == [2900, 3100]
    assert result["warnings"] == []


def with_value(metric, value):
    document = report()
    document["audits"][metric]["numericValue"] = value
    return document


@pytest.mark.slow
@pytest.mark.parametrize(
    ("document", "reason"),
    [
        (failed_report(), "NO_FCP"),
        ({"error": {"code": 429, "message": "Quota exceeded"}}, "Quota exceeded"),
        (report(gatherMode="timespan"), "'timespan' report"),
        (report(categories={"seo": {}}), "left out the performance category"),
        *((with_value(TBT, bad), f"no usable value for '{TBT}'") for bad in (None, -1, "7", True, 1e999)),
        (with_value(CLS, float("nan")), f"no usable value for '{CLS}'"),
    ],
)
def test_a_failed_run_is_skipped_with_a_warning_and_alone_is_not_measured(
    tmp_path, rumline, document, reason
):
    failed = save(save_runs(tmp_path / "runs", 3) / "failed.json", document)
    result = rumline("lighthouse", "score", failed.parent, "--json")
    assert (result.code, result.json["runs"]) == (0, 3)
    assert reason in result.err
    assert "failed.json" in result.json["warnings"][0]
    alone = rumline("lighthouse", "score", failed, "--json")
    assert (alone.code, alone.json["verdict"], alone.json["score"]) == (4, "not-measured", None)
    assert reason in alone.err


@pytest.mark.slow
@pytest.mark.parametrize(
    ("content", "reason"),
    [
        (b"", "is empty"),
        (b"<!doctype html>", "is HTML"),
        (json.dumps(report()).encode()[:200], "not valid JSON"),
        (b"[" * 100_000, "not valid JSON"),
        (gzip.compress(json.dumps(report()).encode())[:90], "cut-off gzip"),
        (b'{"name": "x"}', "not a Lighthouse report"),
        (report(version="5.6.0"), "version 5"),
        (report(version="next"), "not a version"),
        (report(version="14.0.0"), "no curve is known"),
        (report(form_factor="Mobile"), "form factor must be"),
        (report(form_factor=None), "form factor must be"),
        (report(version=12), "damaged"),
        (report(audits={}), f"it has no '{min(METRICS)}'"),
        (report(categories=[]), "damaged"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_that_cannot_be_read_is_refused_by_name(tmp_path, rumline, content, reason):
    file = tmp_path / "bad.json"
    file.write_bytes(content if isinstance(content, bytes) else json.dumps(content).encode())
    result = rumline("lighthouse", "score", file, "--json")
    assert (result.code, list(result.json)) == (2, ["error", "exit_code"])
    assert reason in result.err
    assert "bad.json" in result.err


def test_a_gzip_file_that_unpacks_to_too_much_is_refused(tmp_path, rumline, monkeypatch):
    monkeypatch.setattr("rumline_gate.lighthouse.reader._MAX_BYTES", 1 << 20)
    (tmp_path / "r.json.gz").write_bytes(gzip.compress(b" " * (2 << 20)))
    result = rumline("lighthouse", "score", tmp_path)
    assert (result.code, "more than 1 MiB" in result.err) == (2, True)


def test_a_missing_path_and_a_folder_without_reports_are_refused(tmp_path, rumline):
    for path, reason in ((tmp_path / "none", "No such file"), (tmp_path, "holds no Lighthouse report")):
        result = rumline("lighthouse", "score", path)
        assert (result.code, reason in result.err) == (2, True)
