"""Times in the spellings of programs, spreadsheets and people."""

import numpy as np
from numpy.typing import NDArray

from rumline_core.clock import parse_time_ms
from rumline_gate.tables.sheet import MISSING, Sheet, Spelling


def read_times_ms(sheet: Sheet, column: int, spelling: Spelling) -> NDArray[np.float64]:
    return np.array(
        [
            np.nan if cell.lower() in MISSING else parse_time_ms(cell, sheet.place(row, column))
            for row, cell in enumerate(sheet.cells[column])
        ],
        dtype=np.float64,
    )
