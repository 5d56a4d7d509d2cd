"""A column's numbers with their units, and their conversion to one unit."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from rumline_core.errors import InputError
from rumline_core.text import quoted
from rumline_gate.tables.units import unit_of

Floats = NDArray[np.float64]
Rows = Sequence[int] | NDArray[np.integer] | slice


@dataclass(frozen=True)
class Measured:
    """Values in one unit. It is empty where the file names none."""

    values: Floats
    unit: str

    @property
    def higher_is_better(self) -> bool | None:
        return unit_of(self.unit).higher_is_better

    def in_base_unit(self) -> "Measured":
        """In ms, bytes, ops/s or bytes/s. A unit that is not known stays as it is."""
        unit = unit_of(self.unit)
        return Measured(self.values * unit.factor, unit.base)


@dataclass(frozen=True)
class Quantities:
    """Each row's number and unit as they are written, with NaN for a missing value."""

    numbers: Floats
    units: NDArray[np.object_]
    describe: Callable[[int], str]
    """A row's place and cell, to start a message with."""

    def measured(self, rows: Rows = slice(None)) -> Measured:
        """Some rows, such as those of one series: as written if they share a unit, else in its base unit."""
        numbers, units = self.numbers[rows], self.units[rows]
        written = list(dict.fromkeys(units[~np.isnan(numbers)].tolist()))
        named = [unit for unit in written if unit]
        if len(written) < 2:
            return Measured(numbers, "".join(named))
        base = unit_of(named[0]).base
        same_size = len({unit_of(unit) for unit in named}) == 1
        # A bare number is taken to be in its neighbours' unit only where no other is likely.
        bare_fits = same_size and (base != "ms" or unit_of(named[0]).factor == 1)
        for unit in written:
            fits = unit_of(unit).base == base if unit else bare_fits
            if not fits and len(misfits := np.flatnonzero((units == unit) & (np.abs(numbers) > 0))):
                row = int(np.arange(len(self.numbers))[rows][misfits[0]])
                others = " and ".join(quoted(other) for other in named if other != unit)
                complaint = f"in {quoted(unit)} cannot be compared with" if unit else "has no unit, unlike"
                raise InputError(f"{self.describe(row)} {complaint} the values in {others}")
        if same_size and ("" in written or base != "ms"):
            return Measured(numbers, named[0])
        return Measured(numbers * [unit_of(unit).factor for unit in units], base)
