import csv
import json
import subprocess
import sys

import numpy as np
import pytest
from typer.testing import CliRunner

from rumline import build_score
from rumline.main import app
from rumline_core.errors import InputError

HOSTILE = "<img src=x onerror=alert(1)>|[bold]\x1b[2J</script>"


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    """The last build lacks one page on Linux."""
    path = tmp_path_factory.mktemp("score") / "runs.csv"
    rng = np.random.default_rng(4)
    with path.open("w", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["sha1", "platform", "page", "loadtime", "fcp"])
        for build, platform, page, _ in np.ndindex(6, 2, 4, 5):
            if (build, platform, page) != (5, 0, 0):
                names = [
                    1040 + build,
                    ["linux", "win"][platform],
                    ["inbox", "search", "compose", HOSTILE][page],
                ]
                writer.writerow([*names, *rng.normal([900 + 20 * build, 400], 30).round()])
    return path


def score(runs, *flags):
    arguments = ["score", str(runs), "--build-column", "sha1", "--reference", "1040,1041", *map(str, flags)]
    return CliRunner().invoke(app, arguments, catch_exceptions=False)


def test_json_is_the_python_result(runs):
    done = score(runs, "--json", "--weight", "linux=2,win=1", "--min-coverage", "50%", "--explain")
    choices = {"weights": {"linux": 2, "win": 1}, "columns": {"build": "sha1"}, "explain": True}
    document = json.loads(done.stdout)
    assert (done.exit_code, document) == (0, build_score(runs, [1040, 1041], **choices).to_document())
    assert document["scores"][-2].keys() >= {"build", "platform", "score", "sd", "imputed"}
    assert document["scores"][-2]["imputed"] == ["inbox"]


def test_the_terminal_and_markdown_show_the_figures_and_the_doubt(runs, tmp_path):
    (last, _) = json.loads(score(runs, "--json", "--build", "1045").stdout)["scores"]
    done = score(runs, "--explain", "--markdown", tmp_path / "score.md")
    markdown = (tmp_path / "score.md").read_text()
    for text in (done.stdout, markdown):
        assert f"Build 1045 scores {last['score']:.4f} (imputed, ±{2 * last['imputation_sd']:.3f})" in text
        assert "Rank correlation within pages" in text
        assert "\x1b" not in text
    assert "\\<img" in markdown


def test_the_page_draws_its_plots_with_no_network(runs, tmp_path, chromium):
    path = tmp_path / "score.html"
    score(runs, "--explain", "--pages", f"inbox,search,{HOSTILE}", "--weight", "linux=1", "--html", path)
    page, troubles = chromium.new_page(offline=True), []
    page.on("pageerror", lambda error: troubles.append(error))
    page.on("dialog", lambda dialog: troubles.append(dialog.dismiss()))
    page.on(
        "request", lambda request: request.url.startswith(("file:", "data:")) or troubles.append(request.url)
    )
    page.goto(path.as_uri())
    assert page.locator("figure").count() == 6
    trend = page.locator("figure").first.text_content()
    assert all(str(build) in trend for build in range(1040, 1046))
    assert path.stat().st_size < 500_000
    assert (troubles, page.locator("img").count()) == ([], 0)


def test_no_score_for_the_latest_build_exits_with_4(runs):
    done = score(runs, "--json", "--missing", "drop", "--weight", "linux=1", "--weight", "win=1")
    assert done.exit_code == 4
    assert [entry["platform"] for entry in json.loads(done.stdout)["unscored"]] == ["linux", None]
    assert "build '1045' has no score on 'linux': dropped" in done.stderr


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--weight", "linux"], "PLATFORM=NUMBER"),
        (["--weight", "linux=1", "--weight", "LINUX=2"], "twice"),
        (["--max-missing", "half"], "must be a share"),
        (["--html", None], "would overwrite an input"),
    ],
)
def test_bad_flags(runs, flags, message):
    with pytest.raises(InputError, match=message):
        score(runs, *(flag or runs for flag in flags))


def test_importing_the_package_loads_no_numpy():
    code = "import sys, rumline, rumline.commands.score; print('numpy' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "False"
