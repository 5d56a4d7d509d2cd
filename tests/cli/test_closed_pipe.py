"""A command whose reader has left, as `head` does, ends quietly."""

import os
import subprocess
import sys

import pytest

pytestmark = pytest.mark.slow


def into_a_closed_pipe(folder, *arguments):
    reading_end, writing_end = os.pipe()
    os.close(reading_end)
    with os.fdopen(writing_end) as pipe:
        command = [sys.executable, "-m", "rumline", *arguments]
        ran = subprocess.run(command, cwd=folder, stdout=pipe, stderr=subprocess.PIPE, text=True)
    return ran.returncode, ran.stderr


@pytest.mark.parametrize("flags", [[], ["--json"]])
def test_a_verdict_keeps_its_exit_code_and_its_files(tmp_path, flags):
    (tmp_path / "runs.csv").write_text("time_ms\n" + "100\n" * 20 + "200\n" * 20)
    assert into_a_closed_pipe(tmp_path, "changes", "runs.csv", "--ledger", "ledger.json", *flags) == (1, "")
    assert (tmp_path / "ledger.json").exists()


@pytest.mark.parametrize("arguments", [["--help"], ["--version"], ["rules"]])
def test_other_output_ends_without_an_error(tmp_path, arguments):
    assert into_a_closed_pipe(tmp_path, *arguments) in ((0, ""), (141, ""))
