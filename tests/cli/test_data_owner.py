"""Root may not leave its files in the data of the user who runs Rumline."""

import os

import pytest

from testkit.in_process import rumline  # noqa: F401


@pytest.mark.parametrize("command", [["doctor"], ["migrate"], ["backup", "rumline.zip"]], ids=" ".join)
def test_root_is_told_to_run_the_command_as_the_owner(rumline, tmp_path, monkeypatch, command):  # noqa: F811
    data_dir = tmp_path / "data"
    data_dir.mkdir()
    (data_dir / "format").write_text("1\n")
    if os.geteuid() == 0:
        os.chown(data_dir / "format", 54321, -1)
    monkeypatch.setattr(os, "geteuid", lambda: 0)
    monkeypatch.chdir(tmp_path)

    finished = rumline(*command, "--data-dir", data_dir)

    assert finished.code == 2
    assert "run this command as that user" in finished.err
    assert [path.name for path in tmp_path.rglob("*")] == ["data", "format"]
