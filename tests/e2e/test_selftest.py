"""The measurement, checked from outside."""

import json
import os
import subprocess

import pytest

from testkit.command import RUMLINE

STAGES = ("prepare", "request", "template", "dom", "handlers", "paint")


def selftest(directory, *flags, **variables):
    command = [*RUMLINE, "selftest", *flags]
    return subprocess.run(command, cwd=directory, env=os.environ | variables, capture_output=True, text=True)


def test_added_delays_and_errors_show_where_they_were_added(tmp_path):
    (tmp_path / "rumline.toml").write_text("this = 'is not read'")
    run = selftest(tmp_path, "--json")
    assert run.returncode == 0, run.stdout + run.stderr
    result = json.loads(run.stdout)
    assert result["verdict"] == "pass"

    # Stated again here, so that a loosened bound in the command cannot pass.
    measured = {(check["scenario"], check["figure"]): check["measured"] for check in result["checks"]}
    assert (measured.pop(("failing", "errors")), measured.pop(("failing", "frustrated"))) == (5, 5)
    assert measured.pop(("slow-backend", "first target")) >= 8
    assert measured.pop(("slow-templates", "first target")) >= 8
    expected = {("slow-first-byte", "network server"): 300, ("slow-first-byte", "first load"): 0}
    for scenario, slowed in (
        ("slow-backend", "request"),
        ("slow-templates", "template"),
        ("slow-layout", "paint"),
    ):
        expected[scenario, "total"] = 300
        expected |= {(scenario, f"stage {stage}"): 300 * (stage == slowed) for stage in STAGES}
    assert measured == pytest.approx(expected, abs=30)
    assert [path.name for path in tmp_path.iterdir()] == ["rumline.toml"]


def test_without_a_browser_nothing_is_measured(tmp_path):
    broken = tmp_path / "broken-browser"
    broken.write_text("#!/bin/sh\nexit 1\n")
    broken.chmod(0o755)
    run = selftest(tmp_path, "--json", RUMLINE_CHROMIUM=str(broken))
    assert (run.returncode, run.stdout) == (4, "")
    [line] = run.stderr.splitlines()
    assert "broken-browser' did not start" in line
