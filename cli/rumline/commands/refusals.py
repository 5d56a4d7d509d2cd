"""A CI tool that has no figure still gives a result, so that no older pass stands in its place."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from rumline.commands.outputs import Outputs
from rumline.commands.push import Push
from rumline_core.errors import NotMeasuredError

if TYPE_CHECKING:
    from rumline_core.ci_results import Tool


@contextmanager
def reporting_refusal(
    tool: "Tool",
    blank: Mapping[str, object],
    outputs: Outputs,
    push: Push,
    inputs: Sequence[Path | None] = (),
) -> Iterator[None]:
    """Deliver a NotMeasuredError, then let it through. `blank` has the tool's main fields, empty."""
    try:
        yield
    except NotMeasuredError as error:
        from rumline_core.reports.model import Case, Report, Text

        # The refusal may have come before the command knew its files, and they must not be overwritten.
        outputs.check(file for path in filter(None, inputs) for file in (path, *path.rglob("*.json*")))
        document = {**blank, "verdict": "not-measured", "reason": str(error)}
        headline = Text(f"NOT MEASURED: {error}", "warning")
        outputs.deliver(
            document, Report(f"Rumline {tool}", headline, cases=[Case(tool, "error", str(error))])
        )
        push.send(tool, document, headline.text)
        raise
