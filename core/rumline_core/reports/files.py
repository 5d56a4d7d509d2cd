"""Writing result files: whole or not at all, and never over an input."""

import os
import secrets
import shutil
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import IO

from rumline_core.errors import InputError


def check_targets(targets: Mapping[str, Path | None], inputs: Iterable[Path] = ()) -> None:
    """Refuse, before any long work, files that could not be written. The keys are the flags' names."""
    taken = {_identity(path): "an input" for path in inputs}
    for flag, path in targets.items():
        if path is None or _is_stream(path):
            continue
        identity = _identity(path)
        if identity in taken:
            raise InputError(f"{flag} {path} would overwrite {taken[identity]}")
        taken[identity] = f"the file of {flag}"
        if os.path.isdir(path):  # noqa: PTH112 (Path's own test raises on a name that is too long)
            raise InputError(f"{flag} {path} is a folder; name a file")
        folder = next(parent for parent in _real(path).parents if os.path.lexists(parent))
        if not folder.is_dir() or not os.access(folder, os.W_OK | os.X_OK):
            raise InputError(f"{flag} {path} cannot be written: {folder} is not a writable folder")


def write_file(path: Path, text: str) -> None:
    """Replace the file in one step, making its folders. A pipe or a device is written to directly."""
    data = text.encode("utf-8", "backslashreplace")
    try:
        if _is_stream(path):
            with path.open("ab") as stream:
                stream.write(data)
            return
        target = _real(path)
        target.parent.mkdir(parents=True, exist_ok=True)
        draft = target.with_name(f".rumline-{secrets.token_hex(6)}.tmp")
        try:
            draft.write_bytes(data)
            if target.exists():
                shutil.copymode(target, draft)
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except BrokenPipeError:
        pass  # its reader has seen enough
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from None


def discard_output(stream: IO[str]) -> None:
    """For a pipe whose reader has left: later writes, and the flush at exit, then go nowhere."""
    with Path(os.devnull).open("wb") as nowhere:
        os.dup2(nowhere.fileno(), stream.fileno())


def _real(path: Path) -> Path:
    return Path(os.path.realpath(path))


def _identity(path: Path) -> object:
    try:
        status = path.stat()
    except OSError:
        return _real(path)
    return status.st_dev, status.st_ino


def _is_stream(path: Path) -> bool:
    """Also GitHub's job summary, which is added to: the step may have written to it already."""
    summary = os.environ.get("GITHUB_STEP_SUMMARY")
    if summary and _real(Path(summary)) == _real(path):
        return True
    try:
        return str(path).startswith(("/dev/std", "/dev/fd/")) or path.is_fifo() or path.is_char_device()
    except OSError:
        return False
