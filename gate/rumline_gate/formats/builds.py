"""Builds that are named by their files."""

import os
from collections.abc import Sequence
from pathlib import Path


def builds_of(paths: Sequence[Path]) -> list[str]:
    """A build's name for each file: the first part of its path that not all of them share."""
    whole = [Path(os.path.abspath(path)) for path in paths]  # noqa: PTH100 (a link keeps its own name)
    common = os.path.commonpath([path.parent for path in whole])
    parts = [path.relative_to(common).parts for path in whole]
    names = [part[0] if len(part) > 1 else Path(part[0].removesuffix(".gz")).stem for part in parts]
    return [name.encode(errors="backslashreplace").decode() for name in names]
