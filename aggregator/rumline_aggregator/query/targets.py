"""The targets that events and vitals name, as rows: which are selected, and which count as one."""

from dataclasses import dataclass
from typing import Literal

from rumline_aggregator.query.plan import Plan
from rumline_aggregator.query.sql import Bindings
from rumline_core.model.dimensions import UNKNOWN
from rumline_core.model.events import DOCUMENT

HOST = "host"  # the type of a row that sums the targets of one host
NETWORK_STAGE = "network"  # in which a document's wait lies

# `mixed` sums third parties by host and keeps the app's own targets apart.
TargetGrouping = Literal["target", "host", "mixed"]

_COLUMNS = {
    "entry_type": "target_types",
    "entry_target": "targets",
    "entry_ms": "target_ms",
    "entry_stage": "target_stages",
    "entry_third_party": "target_third_party",
    "entry_saves_ms": "target_saves_ms",
}
# A sender that does not name the document still gives its wait, as the network phases.
_DOCUMENT_MS = "toUInt32(if(document = '', arraySum(network_ms), document_ms))"
_DOCUMENT_ENTRY = {
    "entry_type": f"'{DOCUMENT}'",
    "entry_target": "if(document = '', name, document)",
    "entry_ms": _DOCUMENT_MS,
    "entry_stage": f"'{NETWORK_STAGE}'",
    "entry_third_party": "toUInt8(0)",
    "entry_saves_ms": f"toUInt32(least({_DOCUMENT_MS}, arraySum(network_ms)))",
}
_HOST = f"transform(substringIndex(toString(entry_target), '/', 1), [''], ['{UNKNOWN}'])"
_SUMMED_BY_HOST = {"target": "0", "host": "1", "mixed": "entry_third_party"}


@dataclass(frozen=True)
class TargetSelection:
    """An empty field selects all."""

    type: str = ""
    target: str = ""
    host: str = ""
    stage: str = ""
    third_party: bool | None = None
    with_documents: bool = False
    grouping: TargetGrouping = "target"

    def rows(self, plan: Plan, bind: Bindings, amount: str, *, by_stage: bool = False) -> str:
        """A table with a row for each entry of each of the plan's rows, and one for a row that has none.

        `amount` is an expression over the `entry_` columns. Besides those and the plan's, the table has:

        - `place`: the entry's position, from 1; 0 in a row that has no entries.
        - `group_key`: a hash that is equal for entries that count as one, and 0 for those not selected.
        - `group_type` and `group_target`: what those are called.
        - `amount`, and `group_amount`: its sum over the row's entries of that group.
        - `is_first`: true for one entry of each group in a row, so that a row is counted once.
        """
        by_host = _SUMMED_BY_HOST[self.grouping]
        group_type, group_target = "entry_type", "entry_target"
        if self.grouping != "target":
            group_type = f"if({by_host}, '{HOST}', toString(entry_type))"
            group_target = f"if({by_host}, {_HOST}, toString(entry_target))"
        hashed = f"cityHash64({group_type}, {group_target}{', entry_stage' if by_stage else ''})"
        arrays = self._arrays()
        return f"""(
            SELECT *, {", ".join(arrays)}, place, group_key, amount,
                {group_type} AS group_type, {group_target} AS group_target,
                group_key != 0 AND occurrence = 1 AS is_first,
                arraySum((key, part) -> part * (key = group_key), group_keys, amounts) AS group_amount
            FROM (
                SELECT *, {", ".join(f"{sql} AS all_{name}" for name, sql in arrays.items())},
                    {self._each("arrayMap", f"{hashed} * ({self._condition()})")} AS group_keys,
                    {self._each("arrayMap", amount)} AS amounts
                FROM {plan.rows(bind)})
            LEFT ARRAY JOIN {", ".join(f"all_{name} AS {name}" for name in arrays)},
                group_keys AS group_key, amounts AS amount, arrayEnumerate(group_keys) AS place,
                arrayEnumerateUniq(group_keys) AS occurrence)"""

    def names_any(self) -> str:
        """The condition on a raw row that it has a selected entry."""
        if self == TargetSelection(grouping=self.grouping):
            return "notEmpty(target_ms)"
        return self._each("arrayExists", self._condition())

    def _arrays(self) -> dict[str, str]:
        if not self.with_documents:
            return _COLUMNS
        documents = f"kind = 'load' AND {_DOCUMENT_MS} > 0"
        return {
            name: f"arrayResize({column}, length({column}) + ({documents}), {_DOCUMENT_ENTRY[name]})"
            for name, column in _COLUMNS.items()
        }

    def _each(self, function: str, expression: str) -> str:
        """Applies a higher-order function. Only the arrays that the expression uses are read."""
        arrays = {
            name: sql for name, sql in self._arrays().items() if name in expression or name == "entry_ms"
        }
        return f"{function}(({', '.join(arrays)}) -> {expression}, {', '.join(arrays.values())})"

    def _condition(self) -> str:
        wanted = {
            "entry_type": self.type,
            "entry_target": self.target,
            _HOST: self.host,
            "entry_stage": self.stage,
        }
        # As hexadecimal, a user's text cannot be read as SQL.
        conditions = [
            f"{sql} = unhex('{text.encode(errors='replace').hex()}')" for sql, text in wanted.items() if text
        ]
        if self.third_party is not None:
            conditions.append(f"entry_third_party = {self.third_party:d}")
        return " AND ".join(conditions) or "1"
