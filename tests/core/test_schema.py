"""The schema on a cluster, as far as one engine with no ZooKeeper can check it."""

import re

import pytest

from rumline_core.store.schema import for_topology, migrate, migrations

STATEMENTS = [statement for migration in migrations() for statement in migration.statements]
CREATES = [statement for statement in STATEMENTS if "CREATE TABLE" in statement and "MergeTree" in statement]


def test_migrations_are_numbered_without_gaps():
    assert [migration.version for migration in migrations()] == list(range(1, len(migrations()) + 1))


def test_every_statement_can_run_twice(store):
    tables = store.query("SHOW TABLES")
    [(database,)] = store.query("SELECT currentDatabase()")
    store.execute(f"TRUNCATE TABLE {store.local_table('migrations')}")
    with store.session() as client:
        assert len(migrate(client, database, store.cluster)) == len(migrations())
    assert store.query("SHOW TABLES") == tables
    assert {"events", "rollups", "periods", "releases", "collectors", "migrations"} <= {
        name for (name,) in tables
    }


def test_on_a_cluster_columns_change_in_both_tables_and_the_key_in_the_replicated_one():
    column = "ADD COLUMN IF NOT EXISTS c Enum8('a' = 1, 'b' = 2)"
    statement = f"ALTER TABLE t\n    {column},\n    MODIFY ORDER BY (a, c)"
    assert for_topology(statement, "rum", "main") == [
        f"ALTER TABLE rum.t_local ON CLUSTER 'main' {column}, MODIFY ORDER BY (a, c)",
        f"ALTER TABLE rum.t ON CLUSTER 'main' {column}",
    ]


@pytest.mark.parametrize("statement", CREATES, ids=lambda sql: re.search(r"EXISTS (\w+)", sql)[1])
def test_on_a_cluster_each_table_is_replicated_behind_a_distributed_one(store, statement):
    local, distributed = (
        store.query("SELECT formatQuerySingleLine({sql:String})", {"sql": sql})[0][0]
        for sql in for_topology(statement, "rum", "main")
    )
    table = re.search(r"EXISTS (\w+)", statement)[1]
    assert local.startswith(f"CREATE TABLE IF NOT EXISTS rum.{table}_local ON CLUSTER main")
    assert re.search(
        rf"Replicated\w*MergeTree\('/clickhouse/tables/{{shard}}/rum/{table}', '{{replica}}'", local
    )
    assert f"AS rum.{table}_local ENGINE = Distributed('main', 'rum', '{table}_local', " in distributed
