"""Folders that hold the reports of several pages, as Lighthouse CI writes them."""

import random
from pathlib import Path
from xml.etree import ElementTree

import pytest

from rumline_gate.lighthouse.comparison import LabelledRuns, Rule, compare_pages
from rumline_gate.lighthouse.reader import read_runs
from rumline_gate.lighthouse.tasks import score_reports
from testkit.lighthouse.reports import noisy_values, report, save
from testkit.shared import SHARED, needs_shared


@pytest.fixture(autouse=True)
def _own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def site(folder, pages, runs=4, noise=0.01):
    """`pages` maps a URL, in which {run} may stand, to the factor on its LCP."""
    generator = random.Random(folder)
    for page, (url, lcp) in enumerate(pages.items()):
        for run in range(runs):
            document = report(noisy_values(generator, noise, lcp), url=url.format(run=run), second=run)
            save(Path(folder, f"{page}-{run}.json"), document)
    return folder


def verdicts(document):
    return {comparison["page"]: comparison["verdict"] for comparison in document["comparisons"]}


@needs_shared
def test_one_page_of_six_that_loses_29_points_fails_by_name_in_every_report(rumline):
    folder = SHARED / "ci-faults/lhci"
    files = ("--markdown", "r.md", "--junit", "r.xml", "--html", "r.html")
    ran = rumline("lighthouse", "compare", folder / "base", folder / "head", "--json", *files)
    assert (ran.code, ran.json["difference"]) == (1, pytest.approx(-29, abs=1))
    page = ran.json["page"]
    assert [name for name, verdict in verdicts(ran.json).items() if verdict == "fail"] == [page]
    assert f"for {page};" in Path("r.md").read_text().splitlines()[2]
    first = ElementTree.parse("r.xml").find(".//testcase")
    assert (first.get("name").split()[0], first[0].tag) == (page, "failure")
    assert Path("r.html").stat().st_size < 500_000


@pytest.mark.parametrize(
    ("base", "head", "slowed"),
    [
        ("http://localhost:3000/{}", "http://localhost:4100/{}", "/b"),
        ("https://example.com/{}", "https://pr-7.example.net/{}", "/b"),
        ("http://h/?view={}", "http://h/?view={}", "/?view=b"),
        ("http://h/#/{}", "http://h/#/{}", "/#/b"),
        ("https://{}.example.com/", "https://{}.example.com/", "b.example.com/"),
        ("http://h/{}?token=one", "http://h/{}?token=two", "/b"),
        ("http://h/item?id={}&token=one", "http://h/item?id={}&token=two", "/item?id=b"),
        ("http://h/?token=one#/{}", "http://h/?token=two#/{}", "/#/b"),
        ("http://h/{}?nocache={{run}}", "http://h/{}?nocache={{run}}", "/b"),
    ],
)
def test_pages_are_matched_however_their_addresses_differ(rumline, base, head, slowed):
    before = site("base", {base.format(page): 1 for page in "abc"})
    after = site("head", {head.format(page): lcp for page, lcp in zip("abc", (1, 2, 0.4), strict=True)})
    ran = rumline("lighthouse", "compare", before, after, "--json")
    assert (ran.code, ran.json["page"]) == (1, slowed)
    assert list(verdicts(ran.json).values()) == ["fail", "pass", "pass"]


def test_a_page_that_the_head_lacks_is_no_pass_and_a_new_one_is_a_warning(rumline):
    few, more = site("few", {"http://h/": 1}), site("more", {"http://h/": 1, "http://h/cart": 3})
    lost = rumline("lighthouse", "compare", more, few)
    assert (lost.code, lost.out.splitlines()[0]) == (
        4,
        "NOT MEASURED: for /cart, few has no usable run of this page",
    )
    new = rumline("lighthouse", "compare", few, more)
    assert (new.code, "'/cart' has no run in few" in new.out) == (0, True)


def test_one_page_a_side_is_compared_whatever_its_path(rumline):
    ran = rumline("lighthouse", "compare", site("a", {"http://h/old": 1}), site("b", {"http://h/new": 2}))
    assert (ran.code, "for /new;" in ran.out.splitlines()[0]) == (1, True)


@pytest.mark.slow
def test_the_chance_of_a_false_fail_does_not_grow_with_the_pages():
    """With no tolerance and 80% intervals, a page alone fails by chance one time in ten."""
    pages = {f"http://h/{page}": 1 for page in range(60)}
    base, head = (
        LabelledRuns(name, read_runs([Path(site(name, pages, 6, 0.05))]).runs) for name in ("a", "b")
    )
    rule = Rule(0, 0.8)
    assert "fail" not in [comparison.verdict for comparison in compare_pages(base, head, rule)[0]]
    alone = [
        compare_pages(
            *(LabelledRuns("", [r for r in side.runs if r.url == url]) for side in (base, head)), rule
        )[0][0]
        for url in pages
    ]
    assert [comparison.verdict for comparison in alone].count("fail") >= 2


def test_each_page_gets_its_own_score_and_the_lowest_comes_first(rumline):
    folder = site("runs", {"http://h/": 0.5, "http://h/cart": 3})
    scores = rumline("lighthouse", "score", folder, "--json").json
    alone = rumline("lighthouse", "score", folder, "--page", "/cart", "--json").json
    assert (scores["page"], scores["score"], scores["runs"]) == ("/cart", alone["score"], 4)
    assert [page["page"] for page in scores["pages"]] == ["/", "/cart"]
    assert "4 runs of /cart, the lowest of 2" in rumline("lighthouse", "score", folder).out


def test_the_report_of_many_pages_stays_small(rumline):
    pages = {f"http://h/{page}": 1 for page in range(40)}
    rumline("lighthouse", "compare", site("a", pages, 5), site("b", pages, 5), "--html", "r.html")
    assert Path("r.html").stat().st_size < 500_000


def test_the_headline_that_is_pushed_has_no_query():
    folder = Path(site("runs", {"http://h/?key=hush": 3, "http://h/?key=other": 1}))
    result = score_reports([folder], None, 0.95)
    assert "hush" in result.report.headline.text
    assert result.headline_to_push.endswith("4 runs of /, the lowest of 2 different pages")
