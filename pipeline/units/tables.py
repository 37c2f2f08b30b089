"""How a part describes the tables that it writes. `store.schema` gathers these descriptions."""

from collections.abc import Mapping
from typing import NamedTuple


class StoredTable(NamedTuple):
    name: str
    row: str  # What one row stands for.
    column_names: str
    part: str | None = "returns"  # As `--with` names it.

    @property
    def columns(self) -> list[str]:
        return ["run_id", *self.column_names.split()]


class Comparison(NamedTuple):
    """How to tell whether a part's results differ between two runs."""

    part: str
    results: tuple[str, ...]  # The tables compared. The first has the return.
    key: str = "paytable_id"  # In SQL, as is `assumes`.
    inputs: tuple[str, ...] = ()  # Its columns that are given rather than computed.
    tolerance: float = 0  # A result that moves by less, in itself or in proportion, has not changed.
    assumes: str = "assumes"  # The words that must stand beside that return.


class Storage(NamedTuple):
    """What a variant stores, beyond the tables that all share."""

    optional_parts: tuple[str, ...] = ()  # For `--with`.
    tables: tuple[StoredTable, ...] = ()
    columns: Mapping[str, tuple[type, str]] = {}  # The type of each new one, and its meaning.
    comparisons: tuple[Comparison, ...] = ()
