"""Files that are too large, under a cap of memory."""

import gzip
import resource
import subprocess
import sys

import pytest

from rumline_core.errors import InputError
from rumline_gate.tables.delimited import MAX_LINES
from rumline_gate.tables.files import MAX_FILE_BYTES

pytestmark = pytest.mark.slow


def cap_memory():
    resource.setrlimit(resource.RLIMIT_AS, (2 << 30, 2 << 30))


@pytest.mark.parametrize("command", [["changes"], ["score", "--reference", "a"]])
def test_a_large_file_is_refused_by_its_limit(tmp_path, command):
    path = tmp_path / "runs.csv"
    with path.open("wb") as file:
        file.write(b"commit,value\na,1\n")
        file.truncate(3_000_000_000)  # sparse, and more than the cap would hold
    done = subprocess.run(
        [sys.executable, "-m", "rumline", *command, path],
        capture_output=True,
        text=True,
        preexec_fn=cap_memory,
    )
    assert (done.returncode, "over the limit of 100 MB" in done.stderr) == (2, True)


def test_the_limit_is_on_what_a_file_unpacks_to(read):
    with pytest.raises(InputError, match="over the limit of 100 MB"):
        read(gzip.compress(b"1\n" * 500_000) * (MAX_FILE_BYTES // 10**6 + 1))


def test_many_short_lines_have_a_limit_too(read):
    with pytest.raises(InputError, match="limit of 2,000,000 lines"):
        read("value\n" + "1\n" * MAX_LINES)
