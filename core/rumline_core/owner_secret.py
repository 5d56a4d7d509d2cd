"""The secret that stands in for the admin token where none is set.

It is new at each start, in a file that only the owner of the data directory can read. A refusal tells a
command where that file is. The command sends the secret only to a server that proves that it knows it
already, so another program that has taken the port cannot collect it, nor any other file.
"""

import hmac
import logging
import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import quote, unquote

log = logging.getLogger("rumline")

FILE_NAME = "owner-secret"
HINT_HEADER = "rumline-owner-secret"

Address = tuple[str, int]


@dataclass(frozen=True)
class OwnerSecret:
    path: Path
    value: str = field(repr=False)

    def hint(self, server: Address) -> str:
        """The value of HINT_HEADER, for a client that is connected to this address."""
        return f"{_proof(self.value, server)} {quote(os.fsencode(self.path))}"


@contextmanager
def owner_secret(data_dir: Path) -> Iterator[OwnerSecret | None]:
    """None if it cannot be written: a full disk must not stop the start, which is what frees it."""
    secret = OwnerSecret(data_dir.resolve() / FILE_NAME, secrets.token_hex(24))
    try:
        # A new file, since somebody may hold the old one open.
        secret.path.unlink(missing_ok=True)
        with os.fdopen(os.open(secret.path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "w") as file:
            file.write(f"{secret.value}\n")
    except OSError as error:
        log.warning(
            "cannot write %s: %s; until the next start, changes need admin_token", secret.path, error.strerror
        )
        yield None
        return
    try:
        yield secret
    finally:
        secret.path.unlink(missing_ok=True)


def find_owner_secret(hint: str, server: Address) -> str | None:
    """The secret of the server at this address, if this user may read it."""
    proof, _, quoted_path = hint.partition(" ")
    path = Path(unquote(quoted_path, errors="surrogateescape"))
    try:
        value = path.read_text().strip() if path.name == FILE_NAME and path.is_file() else ""
    except (OSError, ValueError):
        return None
    return value if value and hmac.compare_digest(_proof(value, server).encode(), proof.encode()) else None


def _proof(secret: str, server: Address) -> str:
    host, port = server[:2]
    return hmac.new(secret.encode(), f"{host.removeprefix('::ffff:')} {port}".encode(), "sha256").hexdigest()
