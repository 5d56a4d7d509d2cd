"""`rumline doctor`"""

from dataclasses import asdict
from typing import Annotated

import typer

from rumline.commands.options import AsJson, ClickHouse, Cluster, Config, DataDir
from rumline.terminal import print_json
from rumline_core.errors import ExitCode

AcceptClock = Annotated[
    bool,
    typer.Option("--accept-clock", help="Trust the system clock after a jump. Rumline may be running."),
]


def doctor(
    data_dir: DataDir = None,
    config: Config = None,
    clickhouse: ClickHouse = None,
    cluster: Cluster = None,
    accept_clock: AcceptClock = False,
    as_json: AsJson = False,
) -> None:
    """Check a stopped Rumline's settings and data, and repair what can be repaired."""
    import logging

    from rumline.doctor import doctor_report, run_checks
    from rumline_core.reports.terminal import print_report
    from rumline_core.settings import load_settings

    # The report says all that the log would.
    logging.getLogger("rumline").addHandler(logging.NullHandler())
    settings = load_settings(config, data_dir=data_dir, clickhouse=clickhouse, cluster=cluster)
    checks = run_checks(settings, accept_clock)
    ok = all(check.state != "problem" for check in checks)
    if as_json:
        print_json({"ok": ok, "checks": [asdict(check) for check in checks]})
    else:
        print_report(doctor_report(checks))
    if not ok:
        raise typer.Exit(ExitCode.REGRESSION)
