"""Options of the commands that read users' tables. They make a `rumline_gate.tables.Spelling`."""

from typing import Annotated

import typer

DecimalMark = Annotated[
    str | None, typer.Option("--decimal", metavar="point|comma", help="The decimal mark, if it is ambiguous.")
]
DateOrder = Annotated[
    str | None,
    typer.Option("--date-order", metavar="dmy|mdy|ymd", help="How to read a date such as 01/02/2026."),
]
Encoding = Annotated[
    str | None, typer.Option("--encoding", metavar="NAME", help="The files' encoding, if it is not Unicode.")
]
