"""Clusters inside one engine, which cannot listen on a port and has no Keeper.

Every server of a cluster is given the engine's own address, so it treats them all as local. They share one
table, and a filter shows each shard the rows that its sharding key sends there. Statements then go through
the real Distributed planner. Replication and quorums do not take part.
"""

import re

# The replicas of each shard, and internal_replication.
CLUSTERS = {
    "two_shards": ((1, 1), True),
    "one_replica": ((1,), False),
    "two_replicas": ((2,), True),
    "three_replicas": ((3,), True),
    "written_twice": ((2,), False),
}


def cluster_config(port):
    replica = f"<replica><host>127.0.0.1</host><port>{port}</port></replica>"
    clusters = "".join(
        f"<{name}>"
        + "".join(
            f"<shard><internal_replication>{internal:d}</internal_replication>{replica * count}</shard>"
            for count in shards
        )
        + f"</{name}>"
        for name, (shards, internal) in CLUSTERS.items()
    )
    macros = "<macros><shard>1</shard><replica>a</replica></macros>"
    servers = f"<tcp_port>{port}</tcp_port><remote_servers>{clusters}</remote_servers>"
    return f"<clickhouse>{servers}{macros}</clickhouse>"


class LocalCluster:
    def __init__(self):
        self._filters = {}  # by database and table

    def statement(self, sql):
        if sharded := re.search(r"Distributed\('two_shards', '(\w+)', '(\w+)', (.*)\)$", sql):
            database, table, key = sharded.groups()
            filters = self._filters.get(database, {})
            self._filters[database] = filters | {f"{database}.{table}": f"({key}) % 2 + 1 = shardNum()"}
        sql = re.sub(r" ON CLUSTER '\w+'", "", sql)
        return re.sub(r"Replicated(\w*MergeTree)\('[^']*', '\{replica\}'(?:, )?", r"\1(", sql)

    def settings(self, database, settings):
        filters = ", ".join(f"'{table}': '{kept}'" for table, kept in self._filters.get(database, {}).items())
        local = {"prefer_localhost_replica": "1"}
        return settings | local | ({"additional_table_filters": f"{{{filters}}}"} if filters else {})
