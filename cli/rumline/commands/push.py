"""The flags with which a CI tool sends its result to the server."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, Any

import typer

from rumline.terminal import print_notice
from rumline_core.errors import InputError

if TYPE_CHECKING:
    from rumline_core.ci_results import Tool

PushUrl = Annotated[
    str | None, typer.Option("--push", metavar="URL", help="Also store the result through this admin port.")
]
PushApp = Annotated[str | None, typer.Option(metavar="APP", help="The app that the pushed result is about.")]
PushSuite = Annotated[
    str | None, typer.Option(metavar="NAME", help="Keeps several uses of one tool apart. [default: default]")
]


@dataclass(frozen=True)
class Push:
    url: str | None = None
    app: str | None = None
    suite: str | None = None

    def check(self) -> None:
        """Call before the work, so that a mistyped flag costs no measurement."""
        if self.url:
            from rumline_gate.push.sending import check_target

            check_target(self.url, self.app, self.suite)
        # An empty URL is a CI variable that this job may not see, as on a fork: then nothing is pushed.
        elif self.url is None and (self.app or self.suite):
            raise InputError("--push-app and --push-suite need --push")

    def send(self, tool: "Tool", document: Mapping[str, Any], headline: str) -> None:
        """Call once the result is delivered. A failure is a warning, and leaves the exit code alone."""
        if self.url:
            from rumline_gate.push.sending import push_result

            print_notice(push_result(self.url, self.app, self.suite, tool, document, headline))
        elif self.url is not None:
            print_notice("the result was not pushed: the URL of --push is empty")
