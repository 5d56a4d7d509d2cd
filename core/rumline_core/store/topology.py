"""What stands behind a server's address, and the settings under which a write is seen by the next read."""

from collections import Counter
from typing import Any

from clickhouse_connect.driver import Client

from rumline_core.store.errors import StoreSetupError

_IDENTITY_PROBES = 8
_CLOUD = {"select_sequential_consistency": 1, "alter_sync": 1}
_CLUSTER = {
    # A subquery must see every shard, and an INSERT must place its rows by their own sharding key.
    "prefer_global_in_and_join": 1,
    "parallel_distributed_insert_select": 0,
    "skip_unavailable_shards": 0,
    # A server that is down gets a change of tables from the queue when it is back.
    "distributed_ddl_output_mode": "null_status_on_timeout",
    "distributed_ddl_task_timeout": 20,
}
# Whichever server is asked, reads and writes go to the first replica that is up and has caught up.
# select_sequential_consistency would instead fail on a replica that lags, and allows one writer at a time.
_REPLICATED = {
    "load_balancing": "in_order",
    "prefer_localhost_replica": 0,
    "max_replica_delay_for_distributed_queries": 1,
    "distributed_insert_skip_read_only_replicas": 1,
}
# A majority of one replica is never reported as reached, and a majority of two is both.
_MIN_REPLICAS_FOR_QUORUM = 3
_QUORUM = {"insert_quorum": "auto", "insert_quorum_parallel": 1, "insert_quorum_timeout": 20_000}


def topology_settings(client: Client, cluster: str | None) -> dict[str, Any]:
    """Raises StoreSetupError for a topology on which events would be lost or counted twice."""
    cloud = client.server_settings.get("cloud_mode")
    if cloud and cloud.value == "1":
        if cluster:
            raise StoreSetupError("ClickHouse Cloud replicates tables by itself; leave out --cluster")
        return _CLOUD
    if not cluster:
        _check_one_server(client)
        return {}
    replicas = _replicas_by_shard(client, cluster)
    return (
        _CLUSTER
        | (_REPLICATED if max(replicas) > 1 else {})
        | (_QUORUM if min(replicas) >= _MIN_REPLICAS_FOR_QUORUM else {"insert_quorum": 0})
    )


def _check_one_server(client: Client) -> None:
    # Each on a new connection, since a load balancer may choose by connection.
    identities = {
        client.command("SELECT toString(serverUUID())", transport_settings={"Connection": "close"})
        for _ in range(_IDENTITY_PROBES)
    }
    if len(identities) > 1:
        raise StoreSetupError(
            "several ClickHouse servers answer at this address, and each would get a part of the data; "
            "name their cluster with --cluster, or give the address of one"
        )


def _replicas_by_shard(client: Client, cluster: str) -> list[int]:
    servers = client.query("SELECT cluster, shard_num, internal_replication FROM system.clusters").result_rows
    replicas = Counter(shard for name, shard, _ in servers if name == cluster)
    if not replicas:
        known = ", ".join(sorted({name for name, _, _ in servers})) or "none"
        raise StoreSetupError(f"the ClickHouse server knows no cluster {cluster}; it has: {known}")
    for name, shard, internal_replication in servers:
        if name == cluster and replicas[shard] > 1 and not internal_replication:
            raise StoreSetupError(
                f"shard {shard} of the cluster {cluster} needs internal_replication, or each of its "
                "replicas would be written twice"
            )
    macros = {macro for (macro,) in client.query("SELECT macro FROM system.macros").result_rows}
    if missing := sorted({"shard", "replica"} - macros):
        raise StoreSetupError(f"on a cluster each ClickHouse server needs the macros: {', '.join(missing)}")
    return list(replicas.values())
