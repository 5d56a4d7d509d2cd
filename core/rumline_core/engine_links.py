"""The symbolic links of the embedded store, which many ways of copying a directory follow or leave out.

All data lies under `store/`, by the id in each definition, so the links can be made again.
"""

import os
import re
import shutil
from pathlib import Path

_ID = re.compile(r"ATTACH \w+ _ UUID '([0-9a-f-]{36})'")


def restore_links(engine_dir: Path) -> None:
    """Call it before the engine starts."""
    for database in engine_dir.glob("metadata/*.sql"):
        if definitions := _link(engine_dir, database, database.with_suffix("")):
            for table in definitions.glob("*.sql"):
                _link(engine_dir, table, engine_dir / "data" / database.stem / table.stem)


def _link(engine_dir: Path, definition: Path, link: Path) -> Path | None:
    """Returns the directory that the link leads to, if there is one."""
    if not (found := _ID.match(definition.read_text(errors="replace"))):
        return None
    target = engine_dir / "store" / found[1][:3] / found[1]
    if not target.is_dir():
        return None
    relative = Path(os.path.relpath(target, link.parent))
    if link.is_symlink() and link.readlink() == relative:
        return target
    if link.is_dir() and not link.is_symlink():
        shutil.rmtree(link)  # a second copy of the target
    else:
        link.unlink(missing_ok=True)
    link.parent.mkdir(parents=True, exist_ok=True)
    link.symlink_to(relative)
    return target
