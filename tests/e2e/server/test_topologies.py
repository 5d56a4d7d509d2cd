"""What is sent to each kind of ClickHouse setup, and which setups are refused."""

import itertools
from types import SimpleNamespace

import pytest

from rumline_core.settings import Settings
from rumline_core.store import Store, StoreSetupError
from rumline_core.store.topology import topology_settings
from testkit.clickhouse import FaultyProxy
from testkit.store import event, new_database, put, record
from testkit.topologies import cluster_front, open_two_shards


@pytest.fixture
def proxy():
    with FaultyProxy(new_database(cluster_front())) as proxy:
        yield proxy


@pytest.fixture(scope="module")
def shards():
    with open_two_shards() as store:
        yield store


def test_each_of_two_shards_holds_its_own_part_of_the_events(shards):
    put(shards, record([event(total) for total in range(100)]))
    counts = [count for _, count in shards.query("SELECT _shard_num, count() FROM events GROUP BY 1")]
    assert (len(counts), sum(counts)) == (2, 100)


def test_an_array_over_a_servers_limit_for_a_field_is_sent_in_pieces(shards):
    put(shards, record([event(1, "größe 9999"), event(1, "absent")], app="long"))
    names = [f"größe {number}" for number in range(30_000)]
    sql = """SELECT transform(name, {names:Array(String)}, {places:Array(UInt32)}, 0) FROM events
        WHERE name IN {names:Array(String)}"""
    assert shards.query(sql, {"names": names, "places": list(range(30_000))}) == [(9999,)]


@pytest.mark.parametrize(
    ("cluster", "quorum", "balancing"),
    [("one_replica", "0", None), ("two_replicas", "0", "in_order"), ("three_replicas", "auto", "in_order")],
)
def test_a_write_waits_for_a_majority_only_where_one_replica_may_be_dead(proxy, cluster, quorum, balancing):
    settings = Settings(clickhouse=proxy.url, cluster=cluster)
    with Store(settings) as first:
        first.migrate()
    creation = next(sent for sent in proxy.requests if b"CREATE DATABASE" in sent.body)
    assert creation.fields["distributed_ddl_output_mode"] == "null_status_on_timeout"

    proxy.requests.clear()
    with Store(settings) as store:
        assert put(store, record([event(1)])).events == 1
        # The stand-in's replicas are one table, to which each of them writes.
        assert store.query("SELECT count() FROM events FINAL") == [(1,)]
    assert not any(b"ON CLUSTER" in sent.body or b"TEMPORARY" in sent.body for sent in proxy.requests)
    assert not any("session_id" in sent.fields for sent in proxy.requests)
    write = next(sent for sent in proxy.requests if "INSERT INTO events" in sent.fields.get("query", ""))
    for fields in (write.fields, proxy.requests[-1].fields):
        assert (fields.get("insert_quorum", "0"), fields.get("load_balancing")) == (quorum, balancing)
        # These would let one collector write at a time, and fail a read on a replica that lags.
        assert fields.get("insert_quorum_parallel", "1") == "1"
        assert "select_sequential_consistency" not in fields
        assert fields["max_partition_size_to_drop"] == "0"


@pytest.mark.parametrize(
    ("cluster", "cause"),
    [("written_twice", "needs internal_replication"), ("main", "no cluster main; it has: .*two_shards")],
)
def test_a_cluster_that_cannot_work_is_refused_before_any_table_is_made(proxy, cluster, cause):
    with (
        Store(Settings(clickhouse=proxy.url, cluster=cluster)) as store,
        pytest.raises(StoreSetupError, match=cause),
    ):
        store.migrate()
    assert not any(b"CREATE" in sent.body for sent in proxy.requests)


def test_cloud_reads_its_own_writes_and_takes_no_cluster():
    cloud = SimpleNamespace(server_settings={"cloud_mode": SimpleNamespace(value="1")})
    assert topology_settings(cloud, None)["select_sequential_consistency"] == 1
    with pytest.raises(StoreSetupError, match="Cloud replicates tables by itself"):
        topology_settings(cloud, "default")


def test_a_load_balancer_over_servers_that_are_no_cluster_is_refused():
    servers = itertools.cycle(["a", "b"])
    balancer = SimpleNamespace(server_settings={}, command=lambda *_, **__: next(servers))
    with pytest.raises(StoreSetupError, match="several ClickHouse servers answer"):
        topology_settings(balancer, None)
