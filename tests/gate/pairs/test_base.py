"""Which commit the gate compares with."""

import re
import subprocess

import pytest

from rumline_gate.pairs.measuring.releases import latest_release
from rumline_gate.pairs.record import Refusal
from testkit.repository import commit, git

PRINT_COST = ("--base-cmd", "cat cost", "--head-cmd", "cat cost", "--printed")


def history(folder, tags):
    """A commit for each word. Commas join the tags of one commit, and a dash is a commit with none."""
    folder.mkdir(exist_ok=True)
    for word in tags.split():
        commit(folder)
        for tag in word.split(",") if word != "-" else ():
            git(folder, "tag", "--message", "Release", tag)
    return folder


def base_of(gate, *flags):
    """The run stops at the build, once it has chosen its base."""
    ran = gate("run", "--build", "false", "--json", *flags)
    assert ran.json["code"] == "build-failed", ran.json["reason"]
    return ran.json["run"]["base"]


def test_the_latest_release_is_the_highest_in_this_history(tmp_path):
    history(tmp_path, "v1.10.0 v1.9.0 v2.0.0-rc1 nightly-20260101 web-3.1 web-4.0-beta v3.0.0")
    git(tmp_path, "checkout", "--quiet", "HEAD~")
    assert latest_release(tmp_path, None) == "v1.10.0"
    assert latest_release(tmp_path, "web-*") == "web-3.1"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("tags", "pattern", "base"),
    [
        ("v1.0.0 v1.1.0", None, "v1.0.0"),
        ("v1.0.0 v1.1.0,v1,v1.1", None, "v1.0.0"),
        ("20190401 v1.1.0 -", None, "v1.1.0"),
        ("v1.1.0 20190401 20190402 -", None, "v1.1.0"),
        ("1.1.0 2019.04.01 v20190401 v7 -", None, "1.1.0"),
        ("2019.04.01 2019.05.01 v1.1.0 -", None, "v1.1.0"),
        ("v1.0.0 v1.1.0 2025.1 2025.2 -", None, "2025.2"),
        ("v1.1.0 1.2.0 -", None, "1.2.0"),
        ("release-9 release-10 41 -", None, "release-10"),
        ("20190401 20190402 -", None, "20190402"),
        ("web-1.9.0 web-1.10.0 web-admin-3.0.0 web-2fa-4.0.0 -", "web-*", "web-1.10.0"),
        ("web-v1.0.0 web-admin-3.0.0 web-v1.1.0", "web-*", "web-v1.0.0"),
        ("@shop/web@1.2.0 @shop/web-admin@3.0.0 -", "@shop/web*", "@shop/web@1.2.0"),
        ("release/app-1.2 release/app-1.3 -", "release/*", "release/app-1.3"),
        ("1.2-web 3.0-admin -", "*-web", "1.2-web"),
    ],
)
def test_the_base_is_never_the_head_or_a_stray_tag(tmp_path, tags, pattern, base):
    assert latest_release(history(tmp_path, tags), pattern) == base


@pytest.mark.parametrize(
    ("tags", "pattern", "words"),
    [
        ("- v1.0.0", None, "before the head's own 'v1.0.0'"),
        ("web-admin-3.0.0 -", "web-*", "no release tag like 'web-"),
        ("apps/web-1.0 apps/admin-3.0 -", "apps/*", "several packages"),
    ],
)
def test_no_base_is_better_than_a_wrong_one(tmp_path, tags, pattern, words):
    with pytest.raises(Refusal, match=words):
        latest_release(history(tmp_path, tags), pattern)


def test_a_release_on_a_branch_of_its_own_comes_before_a_stray_tag_in_the_history(tmp_path):
    history(tmp_path, "20190401 v1.1.0")
    git(tmp_path, "checkout", "--quiet", "HEAD~")
    commit(tmp_path, {"next": "1"})
    assert latest_release(tmp_path, None) == "v1.1.0"


def test_a_tagged_commit_and_a_named_head_are_compared_with_the_release_before(gate, tmp_path):
    history(tmp_path, "v1.0.0 v1.1.0 v1.2.0")
    assert base_of(gate)["source"] == "v1.1.0"
    assert base_of(gate, "--head", "v1.1.0")["source"] == "v1.0.0"


def test_the_merge_base_with_a_branch(gate, tmp_path):
    fork = commit(tmp_path, {"cost": "100"})
    git(tmp_path, "branch", "--move", "trunk")
    commit(tmp_path, {"cost": "500"})
    assert base_of(gate, "--merge-base", "trunk") == {
        "source": "the merge base with trunk",
        "commit": fork,
        "dirty": False,
    }
    git(tmp_path, "checkout", "--quiet", "-b", "feature", fork)
    commit(tmp_path, {"cost": "200"})
    commit(tmp_path)
    ran = gate("run", "--merge-base", "trunk", *PRINT_COST, "--json")
    assert (ran.code, ran.json["metrics"]["printed"]["base_median"]) == (1, 100)
    assert "has no branch 'gone'" in gate("run", "--merge-base", "gone").out
    assert gate("run", "--merge-base", "trunk", "--base", "HEAD").code == 2


@pytest.mark.parametrize("flags", [(), ("--base", "v1.0.0"), ("--merge-base", "trunk")])
def test_a_shallow_clone_gets_the_command_that_cures_it(gate, tmp_path, monkeypatch, flags):
    origin = history(tmp_path / "origin", "v1.0.0")
    git(origin, "branch", "trunk")
    history(origin, "- -")
    git(tmp_path, "clone", "--quiet", "--depth", "1", origin.as_uri(), "clone")
    monkeypatch.chdir("clone")
    ran = gate("run", *flags)
    assert ran.code in (2, 4)
    subprocess.run(re.search("`(git .*--unshallow)`", ran.out + ran.err)[1], shell=True, check=True)
    assert base_of(gate, *flags)["commit"] == git(origin, "rev-parse", "trunk")


def test_a_shallow_clone_of_a_release_takes_no_later_one(tmp_path):
    origin = history(tmp_path / "origin", "v1.0.0 v1.1.0 - v2.0.0")
    git(tmp_path, "clone", "--quiet", "--depth", "1", "--branch", "v1.1.0", origin.as_uri(), "clone")
    git(tmp_path / "clone", "fetch", "--quiet", "--depth", "1", "--tags")
    assert latest_release(tmp_path / "clone", None) == "v1.0.0"


@pytest.mark.parametrize("flags", [(), ("--base", "v1"), ("--head", "v1"), ("--merge-base", "v1")])
def test_git_gives_its_own_reason_in_another_users_checkout(gate, tmp_path, monkeypatch, flags):
    history(tmp_path, "v1 -")
    monkeypatch.setenv("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1")
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", "/dev/null")
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    ran = gate("run", *flags)
    assert ran.code in (2, 4)
    assert "git config --global --add safe.directory" in ran.out + ran.err
