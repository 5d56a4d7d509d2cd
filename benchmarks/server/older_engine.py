"""The tests of queries, comparisons, incidents, migrations, retention and deletion on an older ClickHouse.

python -m benchmarks.server.older_engine 25.8|26.3 [PYTEST'S ARGUMENTS]

Tests that would open the embedded engine get a database on the older one instead, and so do those through
two shards. Only the data directories of earlier releases stay on the embedded engine, which wrote them.
"""

import os
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from rumline_core.settings import Settings
from rumline_core.store import Store
from testkit.clickhouse import running_front
from testkit.shared import ROOT

TESTS = (
    "tests/aggregator/query",
    "tests/aggregator/api",
    "tests/aggregator/releases",
    "tests/aggregator/incidents/test_watcher.py",
    "tests/aggregator/rollups",
    "tests/aggregator/deletion",
    "tests/core/test_schema.py",
    "tests/formats/test_interrupted_upgrade.py",
)


def main() -> None:
    if len(sys.argv) < 2:
        raise SystemExit(__doc__)
    version, *arguments = sys.argv[1:]
    engine = subprocess.check_output([ROOT / "scripts/setup-clickhouse", version], text=True).strip()
    with TemporaryDirectory() as directory, running_front(Path(directory), engine=engine) as url:
        with Store(Settings(clickhouse=url)) as store:
            print("ClickHouse", store.query("SELECT version()")[0][0], flush=True)
        environment = os.environ | {"RUMLINE_TEST_ENGINE": engine, "RUMLINE_TEST_CLICKHOUSE_URL": url}
        command = [sys.executable, "-m", "pytest", *TESTS, *arguments]
        raise SystemExit(subprocess.run(command, cwd=ROOT, env=environment, check=False).returncode)


if __name__ == "__main__":
    main()
