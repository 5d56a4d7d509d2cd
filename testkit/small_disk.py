"""A small disk of a test's own, in a mount namespace that needs no privileges. Linux only."""

import errno
import subprocess
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class SmallDisk:
    prefix: tuple  # of a command that is to see the disk
    path: Path  # of its top, for this process

    def fill(self):
        with (self.path / "filler").open("ab", buffering=0) as filler:
            try:
                while True:
                    filler.write(bytes(1 << 20))
            except OSError as error:
                if error.errno != errno.ENOSPC:
                    raise

    def free(self):
        (self.path / "filler").unlink()


@contextmanager
def small_disk(mount_point, megabytes):
    mount_point.mkdir(parents=True)
    script = f'mount -t tmpfs -o size={megabytes:d}m tmpfs "$0" && echo mounted && exec cat'
    command = ["unshare", "--map-root-user", "--mount", "sh", "-c", script, mount_point]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        assert holder.stdout.readline() == b"mounted\n"
        prefix = (
            "nsenter",
            f"--target={holder.pid}",
            "--user",
            "--mount",
            "--preserve-credentials",
            "--wd=.",
        )
        yield SmallDisk(prefix, Path(f"/proc/{holder.pid}/root{mount_point}"))
