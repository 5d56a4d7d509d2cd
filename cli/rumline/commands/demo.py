"""`rumline demo`"""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from rumline.commands.options import AdminHost, AdminPort, Config, Host, Port, Refresh, Workers
from rumline.terminal import print_json, print_notice
from rumline_core.errors import InputError

if TYPE_CHECKING:
    from rumline_core.settings import Settings

_DEFAULT_DURATION_S = 600


def demo(
    data_dir: Annotated[Path, typer.Option(help="Where the demo keeps its data.")] = Path(
        "rumline-demo-data"
    ),
    host: Host = None,
    port: Port = None,
    admin_host: AdminHost = None,
    admin_port: AdminPort = None,
    demo_port: Annotated[int, typer.Option(min=0, max=65535, help="The mail app's port.")] = 8472,
    workers: Workers = None,
    refresh: Refresh = None,
    config: Config = None,
    history: Annotated[
        bool, typer.Option(help="Add a day of simulated visits, as app mail-simulated.")
    ] = True,
    send_to: Annotated[
        str | None,
        typer.Option(metavar="URL", help="Start nothing; send simulated visits to this collector."),
    ] = None,
    duration: Annotated[
        float | None,
        typer.Option(metavar="SECONDS", help=f"How long --send-to sends. [default: {_DEFAULT_DURATION_S}]"),
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the result of --send-to as JSON.")] = False,
) -> None:
    """Run Rumline with a small instrumented mail app and a day of simulated history."""
    if send_to is not None:
        _send(send_to, _DEFAULT_DURATION_S if duration is None else duration, as_json)
        return
    if duration is not None or as_json:
        raise InputError("--duration and --json apply only with --send-to")

    from rumline.demo.settings import kept_apart
    from rumline_core.settings import load_settings

    settings = load_settings(
        config,
        data_dir=data_dir,
        host=host or "127.0.0.1",
        port=port,
        admin_host=admin_host,
        admin_port=admin_port,
        workers=workers,
        refresh=refresh,
    )
    _serve(kept_apart(settings), demo_port, history)


def _serve(settings: "Settings", demo_port: int, history: bool) -> None:
    from contextlib import nullcontext

    from rumline.demo.history import growing_history
    from rumline.demo.mail import APP, serving_mail
    from rumline.demo.simulation import SIMULATED_APP
    from rumline.service import Service, listen

    service = Service(settings)
    service.stop_on_signals()
    with (
        listen(settings.host, demo_port, "--demo-port") as listener,
        service,
        growing_history(settings.data_dir, settings.spool_dir) if history else nullcontext() as slow_audience,
        serving_mail(listener, service.public_url, service.admin_url, slow_audience) as mail_url,
    ):
        report = f"rumline report --url {service.admin_url} --app"
        lines = [
            service.banner(app=APP),
            "",
            f"Open the mail app and click around: {mail_url}/",
            f"  Your clicks       {report} {APP}",
        ]
        if history:
            lines.append(f"  Simulated visits  {report} {SIMULATED_APP} --window 24h --by release")
        print("\n".join(lines), flush=True)
        service.wait()


def _send(collector_url: str, duration_s: float, as_json: bool) -> None:
    from rumline.demo.traffic import send_traffic

    delivery = send_traffic(collector_url, duration_s)
    if as_json:
        print_json(asdict(delivery))
    else:
        print(
            f"Sent {delivery.events} simulated events in {delivery.beacons} beacons, as app {delivery.app}."
        )
    if delivery.undelivered_beacons:
        print_notice(f"{delivery.undelivered_beacons} more beacons were not delivered")
