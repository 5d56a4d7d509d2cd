"""Measurements as costs, in which lower is better."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from rumline_gate.score.choices import listed
from rumline_gate.tables import Column
from rumline_gate.tables.units import factor_ms, unit_of

_MS_PER_S = 1e3


def read_costs(
    column: Column, rows: NDArray[np.intp], page: NDArray[np.intp], pages: Sequence[str], warnings: list[str]
) -> NDArray[np.float64]:
    """These rows' values, and NaN for the others. Times are in ms, and a rate becomes the ms for one."""
    quantities, declared = column.quantities(), column.table.directions()
    from_tools = np.array([run is not None for run in column.table.runs()])
    costs = np.full(len(page), np.nan)
    inverted, unknown = [], []
    rows = rows[np.argsort(page[rows], kind="stable")]
    # Samples are only compared within a page, so each page may have a unit of its own.
    for page_rows in np.split(rows, np.flatnonzero(np.diff(page[rows])) + 1):
        measured, higher = quantities.measured(page_rows), declared[page_rows[-1]]
        higher = measured.higher_is_better if higher is None else higher
        if higher:
            rates = measured.values * unit_of(measured.unit).factor
            costs[page_rows] = np.divide(_MS_PER_S, rates, out=rates.copy(), where=rates > 0)
            # A rate of 0 is a failed run, which as a time of 0 would be the fastest of all.
            costs[page_rows[rates == 0]] = np.nan
            inverted.append(pages[page[page_rows[0]]])
        else:
            costs[page_rows] = measured.values * (factor_ms(measured.unit) or 1)
            unknown += [pages[page[page_rows[0]]]] if higher is None and from_tools[page_rows[0]] else []
    if inverted:
        warnings.append(f"higher is better in {listed(inverted)}, so 1000 / value is scored")
    if unknown:
        warnings.append(f"no unit tells the direction of {listed(unknown)}; lower is taken to be better")
    return costs
