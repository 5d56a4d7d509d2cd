"""The distribution rumline-ci: the CI tools without the server. benchmarks/light_install.py has more."""

import json
import subprocess
import sys
import tomllib
from importlib.metadata import packages_distributions

import grimp
import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from rumline_core import VERSION
from testkit.gate.light_install import MAX_BYTES, install, size_in_bytes
from testkit.gate.pages import serving_pages
from testkit.shared import ROOT

WHOLE, LIGHT = (
    tomllib.loads((ROOT / f).read_text())["project"] for f in ("pyproject.toml", "gate/pyproject.toml")
)


def test_both_distributions_ask_for_the_same_versions():
    assert set(LIGHT["dependencies"]) <= set(WHOLE["dependencies"])
    assert LIGHT["optional-dependencies"] == {"gate": WHOLE["optional-dependencies"]["gate"]}
    for field in ("version", "requires-python", "license", "scripts"):
        assert LIGHT[field] == WHOLE[field]
    assert WHOLE["version"] == VERSION


def test_the_light_one_has_just_what_the_ci_tools_import():
    graph = grimp.build_graph("rumline_gate", "rumline_core", include_external_packages=True, cache_dir=None)
    imported = {
        module
        for package in ("rumline_gate", "rumline_core.reports")
        for module in graph.find_upstream_modules(package, as_package=True) - sys.stdlib_module_names
    }
    needed = {
        canonicalize_name(name)
        for module, names in packages_distributions().items()
        for name in names
        if module in imported and not module.startswith("rumline")
    }
    listed = {
        Requirement(line).name for line in LIGHT["dependencies"] + LIGHT["optional-dependencies"]["gate"]
    }
    assert needed == listed - {"typer"}  # which only the command needs


@pytest.fixture(scope="module")
def light(tmp_path_factory):
    """Installed by uv, which is quick and keeps a cache."""
    folder = tmp_path_factory.mktemp("light")
    install(f"{ROOT / 'gate'}[gate]", folder, quick=True)
    return folder


@pytest.fixture
def run(light, tmp_path):
    def run(program, *arguments):
        command = [light / "bin" / program, *map(str, arguments)]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)

    return run


def test_it_is_small_and_its_python_api_and_help_work(light, run):
    # uv compiles no bytecode and brings no pip, which together add about a quarter.
    assert 1.3 * size_in_bytes(light) < MAX_BYTES
    assert run("python", "-c", "import chdb").returncode == 1
    script = "import rumline as r; print(r.judge_pairs([1] * 12, [2] * 12).verdict, r.find_changes([1] * 99))"
    assert run("python", "-c", script).stdout == "fail []\n"
    assert "serve" in run("rumline", "--help").stdout
    assert run("rumline", "--version").stdout == f"rumline {VERSION}\n"


def test_it_drives_a_browser_and_writes_its_reports(run, tmp_path):
    with serving_pages({"/": (503, "Back soon")}) as server:
        ran = run("rumline", "gate", "run", "--base", server.url, "--head", server.url, "--json")
    assert json.loads(ran.stdout)["code"] == "error-page", ran.stderr
    sides = ("--base-cmd", "echo 1", "--head-cmd", "echo 2", "--printed")
    assert run("rumline", "gate", "run", *sides, "--html", "gate.html").returncode == 1
    assert "<circle" in (tmp_path / "gate.html").read_text()


@pytest.mark.parametrize("command", ["serve", "demo", "migrate"])
def test_a_server_command_says_what_to_install_and_leaves_nothing(run, tmp_path, command):
    ran = run("rumline", command)
    assert (ran.returncode, ran.stderr.count("\n")) == (2, 1), ran.stderr
    assert "needs the whole of Rumline" in ran.stderr
    assert list(tmp_path.iterdir()) == []
