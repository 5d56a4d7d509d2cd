"""Numbered forward migrations and their ledger.

Every statement of a migration must be safe to run twice. That is what lets several processes start
at once, and a killed one start again, with no lock.
"""

import re
from dataclasses import dataclass
from importlib.resources import files

from clickhouse_connect.driver import Client
from clickhouse_connect.driver.exceptions import DatabaseError

from rumline_core.store.connection import DAMAGE_CODES
from rumline_core.store.errors import StoreSetupError

NO_MIGRATIONS = 0  # as the last one to apply: the database must exist, and stays as it is

_LEDGER = """
-- shard by: version
CREATE TABLE IF NOT EXISTS migrations
(version UInt32, name String, applied DateTime('UTC') DEFAULT now())
ENGINE = ReplacingMergeTree() ORDER BY version
SETTINGS fsync_after_insert = 1, fsync_part_directory = 1
"""


@dataclass(frozen=True)
class Migration:
    version: int
    name: str
    statements: tuple[str, ...]


def migrations() -> list[Migration]:
    found = []
    for file in (files(__package__) / "migrations").iterdir():
        if match := re.fullmatch(r"(\d{4})_\w+\.sql", file.name):
            statements = re.split(r";[ \t]*$", file.read_text(encoding="utf-8"), flags=re.MULTILINE)
            name = file.name.removesuffix(".sql")
            found.append(Migration(int(match[1]), name, tuple(filter(str.strip, statements))))
    return sorted(found, key=lambda migration: migration.version)


def for_topology(statement: str, database: str, cluster: str | None) -> list[str]:
    """Migrations are written for one server.

    On a cluster each table becomes a replicated `NAME_local` on every server, behind a Distributed `NAME`
    that is sharded as the statement's `-- shard by:` comment says. An ALTER has one action a line.
    """
    sql = re.sub(r"^\s*--.*\n", "", statement, flags=re.MULTILINE).strip()
    if cluster is None:
        return [sql]
    if alter := re.fullmatch(r"ALTER TABLE (\w+)\s+(.*)", sql, re.DOTALL):
        actions = re.split(r",\n\s*", alter[2])
        # A Distributed table has columns, but no key, TTL or settings.
        changes = {"_local": actions, "": [action for action in actions if action.split()[1] == "COLUMN"]}
        return [
            f"ALTER TABLE {database}.{alter[1]}{suffix} ON CLUSTER '{cluster}' {', '.join(its_actions)}"
            for suffix, its_actions in changes.items()
            if its_actions
        ]
    create = re.fullmatch(
        r"CREATE TABLE IF NOT EXISTS (\w+)(.*)ENGINE = (\w*MergeTree|Join)\(([\w, ]*)\)(.*)", sql, re.DOTALL
    )
    sharding = re.search(r"^-- shard by: (.+)$", statement, re.MULTILINE)
    if not create or not sharding:
        raise ValueError(f"no cluster form is known for this statement: {sql[:80]}")
    table, columns, engine, argument, rest = create.groups()
    replica = f"'/clickhouse/tables/{{shard}}/{database}/{table}', '{{replica}}'"
    replicated = f"Replicated{engine}({replica}{', ' if argument else ''}{argument})"
    return [
        f"CREATE TABLE IF NOT EXISTS {database}.{table}_local ON CLUSTER '{cluster}'{columns}"
        # A Join table is kept in memory, and has no replicated form.
        f"ENGINE = {f'Join({argument})' if engine == 'Join' else replicated}{rest}",
        f"CREATE TABLE IF NOT EXISTS {database}.{table} ON CLUSTER '{cluster}' AS {database}.{table}_local "
        f"ENGINE = Distributed('{cluster}', '{database}', '{table}_local', {sharding[1]})",
    ]


def migrate(client: Client, database: str, cluster: str | None, last: int | None = None) -> list[str]:
    ledger = client.query(
        "SELECT engine FROM system.tables WHERE database = {database:String} AND name = 'migrations'",
        {"database": database},
    ).result_rows
    if not ledger and last == NO_MIGRATIONS:
        raise StoreSetupError(f"the database {database} holds no tables of Rumline")
    # ON CLUSTER waits for every server, so a start with nothing to change sends none.
    # A user who may not create databases can still use one that exists.
    if not ledger and (cluster or not client.query(f"EXISTS DATABASE {database}").result_rows[0][0]):
        on_cluster = f" ON CLUSTER '{cluster}'" if cluster else ""
        client.command(f"CREATE DATABASE IF NOT EXISTS {database}{on_cluster}")
    client.database = database
    if not ledger:
        _run(client, _LEDGER, database, cluster)
    elif (ledger[0][0] == "Distributed") != bool(cluster):
        made_for = "one server" if cluster else "a cluster"
        raise StoreSetupError(
            f"the database {database} was made for {made_for}; the setting cluster must match"
        )

    known = migrations()
    done = _applied(client, cluster)
    if done and max(done) > known[-1].version:
        raise StoreSetupError(
            f"the database was written by a newer Rumline (schema {max(done)}; this version knows up to "
            f"{known[-1].version}); upgrade Rumline"
        )
    due = [m for m in known if m.version not in done and (last is None or m.version <= last)]
    for migration in due:
        for statement in migration.statements:
            _run(client, statement, database, cluster)
        row = (migration.version, migration.name)
        client.insert("migrations", [row], ["version", "name"], column_type_names=["UInt32", "String"])
    return [migration.name for migration in due]


def _applied(client: Client, cluster: str | None) -> set[int]:
    try:
        return {version for (version,) in client.query("SELECT version FROM migrations").result_rows}
    except DatabaseError as error:
        if cluster or error.code not in DAMAGE_CODES:
            raise
    client.command("ALTER TABLE migrations DETACH PARTITION ALL")
    return set()


def _run(client: Client, statement: str, database: str, cluster: str | None) -> None:
    for sql in for_topology(statement, database, cluster):
        try:
            client.command(sql)
        except DatabaseError as error:
            # REMOVE TTL has no IF EXISTS.
            if "doesn't have any table TTL" not in str(error):
                raise
