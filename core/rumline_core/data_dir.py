"""The data directory: one owner at a time, in a format this version knows."""

import fcntl
import os
import pwd
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from rumline_core.engine_links import restore_links
from rumline_core.errors import InputError

FORMAT = 1


def sync_directory(directory: Path) -> None:
    """Make the directory's list of files survive a power cut."""
    descriptor = os.open(directory, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def make_private(directory: Path) -> None:
    """For a folder that holds events. The data directory may be one that others can enter, and stays so."""
    directory.mkdir(mode=0o700, parents=True, exist_ok=True)
    with suppress(PermissionError):  # it is another user's, who has let this one in
        directory.chmod(0o700)


@contextmanager
def lock_data_dir(directory: Path) -> Iterator[None]:
    try:
        directory.mkdir(mode=0o700, parents=True, exist_ok=True)  # or its files would need no token
        lock = (directory / "lock").open("a+")
    except OSError as error:
        raise InputError(f"cannot use the data directory {directory}: {error.strerror}") from None
    with lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise InputError(
                f"the data directory {directory} is in use by another Rumline; stop it or choose another "
                "with --data-dir"
            ) from None
        lock.truncate(0)
        _check_format(directory / "format")
        _remove_empty_mutations(directory)
        try:
            restore_links(directory / "clickhouse")
        except OSError as error:
            raise InputError(
                f"the store in {directory} needs symbolic links, which cannot be made there "
                f"({error.strerror}); copy it to another file system"
            ) from None
        yield


@contextmanager
def lock_for_maintenance(directory: Path) -> Iterator[None]:
    """For a command that works on a stopped Rumline's data.

    Root would leave files that the user who runs Rumline can neither merge nor delete.
    """
    if os.geteuid() == 0 and (owner := _owner(directory)) != 0:
        try:
            user = pwd.getpwuid(owner).pw_name
        except KeyError:
            user = str(owner)
        raise InputError(
            f"the data directory {directory} belongs to the user {user}, who could not use the files that "
            f"root would leave there; run this command as that user, such as with `runuser -u {user} --`"
        )
    with lock_data_dir(directory):
        yield


def is_data_dir(directory: Path) -> bool:
    return (directory / "format").is_file()


def record_admin_url(directory: Path, url: str) -> None:
    """For the commands that find the directory in use. On a full disk they need --url."""
    with suppress(OSError):
        (directory / "lock").write_text(url)


def running_admin_url(directory: Path) -> str | None:
    """The admin port of the Rumline that has the directory open, if one does."""
    with suppress(OSError), (directory / "lock").open() as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_SH | fcntl.LOCK_NB)
        except BlockingIOError:
            return lock.read() or None
    return None


def _owner(directory: Path) -> int:
    """The user who first ran Rumline there, or else the directory's. A new one will be this user's."""
    for path in (directory / "format", directory):
        with suppress(OSError):
            return path.stat().st_uid
    return os.geteuid()


def _remove_empty_mutations(directory: Path) -> None:
    """A deletion that meets a kill or a full disk can leave its file empty, and the engine then cannot start.

    It was never carried out, so nothing is lost with the file.
    """
    for file in directory.glob("clickhouse/store/*/*/mutation_*.txt"):
        if not file.stat().st_size:
            file.unlink()


def _check_format(marker: Path) -> None:
    found = marker.read_text(errors="replace").strip() if marker.exists() else ""
    if not found:
        marker.write_text(f"{FORMAT}\n")
    elif not (found.isascii() and found.isdigit()):
        raise InputError(f"{marker} is not Rumline's format marker; choose another --data-dir")
    elif int(found) > FORMAT:
        raise InputError(
            f"the data in {marker.parent} was written by a newer Rumline (format {found}; this version "
            f"reads up to {FORMAT}); upgrade Rumline"
        )
