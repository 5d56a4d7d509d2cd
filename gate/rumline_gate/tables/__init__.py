"""Users' tables, in delimited text or JSON. `formats.inputs.read_table` makes one from files.

    table = read_table(paths, Spelling(decimal=..., date_order=..., encoding=...))
    builds = table.require("build", chosen=flag_value, flag="--build-column").texts()
    column = table.find("timestamp")  # None when there is none
    column.texts(), column.keywords(), column.quantities(), column.times_ms()

Names match in any letter case and under the aliases in `names.py`. Every fault is an InputError
that names the file, the line and the column.
"""

from rumline_gate.tables.sheet import Spelling
from rumline_gate.tables.table import Column, Table

__all__ = ["Column", "Spelling", "Table"]
