"""Running `rumline changes` on files in the current folder."""

import json
from pathlib import Path

from typer.testing import CliRunner

from rumline.main import app


def write(header, rows, name="runs.csv"):
    Path(name).write_text("\n".join([header, *(",".join(map(str, row)) for row in rows)]) + "\n")


def invoke(*arguments):
    return CliRunner().invoke(app, ["changes", *map(str, arguments)], catch_exceptions=False)


def run(*flags, file="runs.csv"):
    result = invoke(file, "--json", *flags)
    return result.exit_code, json.loads(result.stdout)
