"""What every answer has in common. Its attributes are its command's JSON keys, so the two cannot drift apart."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields, is_dataclass
from decimal import Decimal
from enum import Enum
from fractions import Fraction
from typing import TYPE_CHECKING, Any, ClassVar, Generic, Self, TypeVar

from pipeline.blocks import EXCERPT_ROWS, Blocks, Fact, Heading, Note, Table, abridged, assumptions, in_sections

if TYPE_CHECKING:
    import pyarrow as pa

T = TypeVar("T")

Number = Fraction | float  # A Fraction is exact. A float comes with its error.
Row = dict[str, Any]

# Metadata for a field: it is no JSON key at all, or one only when the paytable has money rules.
NOT_A_KEY = {"key": False}
WITH_MONEY = {"needs": "net_rtp"}


class Record:
    """A dataclass whose JSON keys are not just its fields."""

    derived: ClassVar[tuple[str, ...]] = ()  # Properties that are keys too.
    headline: ClassVar[tuple[str, ...]] = ()  # The few that its `repr` shows.

    @classmethod
    def of(cls, keys: Mapping[str, Any], **own: Any) -> Self:
        """Its fields are its `own`, and those of the `keys` that it has a use for."""
        return cls(**{each.name: keys[each.name] for each in fields(cls) if each.name in keys} | own)  # type: ignore[arg-type]

    def to_dict(self) -> Any:
        """What the command prints with `--json`."""
        keys = [
            each.name
            for each in sorted(fields(self), key=lambda each: each.name == "assumes")  # type: ignore[arg-type]
            if each.metadata != NOT_A_KEY
            and ("needs" not in each.metadata or getattr(self, each.metadata["needs"]) is not None)
        ]
        return {key: plain(getattr(self, key)) for key in (*keys, *self.derived)}

    def __repr__(self) -> str:
        shown = (f"{key}={brief(getattr(self, key), quote=True)}" for key in self.headline)
        return f"{type(self).__name__}({', '.join(shown)})"


@dataclass(frozen=True, repr=False)
class Result(Record):
    notices: tuple[str, ...] = field(default=(), kw_only=True, compare=False, metadata=NOT_A_KEY)
    assumes: tuple[str, ...] = field(default=(), kw_only=True)  # What its figures take for granted, as sentences.

    empty_columns: ClassVar[tuple[str, ...]] = ()  # Those of its table, should that have no rows.

    def rows(self) -> list[Row]:
        """Its main table, which the command prints with `--csv`."""
        return [{key: getattr(self, key) for key in self.headline}]

    def table(self) -> tuple[list[str], list[Row]]:
        """The columns and rows of its main table, each row with what its figures assume."""
        rows = self.rows()
        if self.assumes:
            rows = [row | {"assumes": row.get("assumes") or " ".join(self.assumes)} for row in rows]
        return list(rows[0] if rows else self.empty_columns), rows

    def to_arrow(self) -> pa.Table:
        """Its main table. Fractions become floats, and a count beyond 64 bits becomes null."""
        import pyarrow as pa

        def fitting(value: Any) -> Any:
            return None if isinstance(value, int) and abs(value) >= 2**63 else plain(value)

        columns, rows = self.table()
        return pa.table({name: [fitting(row[name]) for row in rows] for name in columns})

    def to_pandas(self) -> Any:
        """The same as a DataFrame. This needs pandas."""
        return self.to_arrow().to_pandas()

    def layout(self) -> Blocks:
        """How it is shown, said once for the terminal, the web app and a notebook. By default, as its main table."""
        rows = [{name: brief(value) for name, value in row.items()} for row in self.rows()]
        yield Table(rows, excerpt=rows[:EXCERPT_ROWS])

    def blocks(self) -> Blocks:
        """Its layout. The feature's facts and the assumptions join the first figures here, so none can forget them."""
        described = getattr(self, "feature", None) or getattr(getattr(self, "bet", None), "variant", None)
        facts = [Fact(*fact) for fact in described.facts()] if described else []
        for number, (heading, own) in enumerate(in_sections(self.layout())):
            if number == 0:
                after_facts = max((at + 1 for at, block in enumerate(own) if isinstance(block, Fact)), default=len(own))
                own[after_facts:after_facts] = [*facts, *assumptions(self.assumes)]
            yield from [heading, *own] if heading.text else own

    def to_html(self) -> str:
        """What the command prints, as a page that needs no other file."""
        from pipeline.pages.html import standalone_html

        return standalone_html(list(self.blocks()), is_page=True)

    def _repr_html_(self) -> str:
        from pipeline.pages.html import standalone_html

        return standalone_html([*abridged(self.blocks()), *map(Note, self.notices)], is_page=False)


@dataclass(frozen=True, repr=False)
class HeadedResult(Result):
    """Of a table that a user gave. It says which column was taken for what."""

    columns: Mapping[str, str] = field(kw_only=True)  # The heading, by its role.
    unused_columns: tuple[str, ...] = field(kw_only=True)

    def columns_taken(self) -> Blocks:
        if self.columns:
            yield Heading("How the file was read", "columns")
            yield Table([{"Column": text, "Taken for": role} for role, text in self.columns.items()], "columns")
        if self.unused_columns:
            yield Note(f"No figure uses these columns: {', '.join(self.unused_columns)}.")


@dataclass(frozen=True, repr=False)
class Listing(Result, Sequence[T], Generic[T]):
    """A result whose JSON is a list."""

    items: tuple[T, ...]

    def __getitem__(self, index: Any) -> Any:
        return self.items[index]

    def __len__(self) -> int:
        return len(self.items)

    def to_dict(self) -> list[Row]:
        return [plain(item) for item in self.items]

    def rows(self) -> list[Row]:
        return self.to_dict()

    def __repr__(self) -> str:
        return f"{type(self).__name__}({len(self):,} rows)"


def plain(value: Any) -> Any:
    """In the types that JSON has."""
    if isinstance(value, Record):
        return value.to_dict()
    if is_dataclass(value):
        return {each.name: plain(getattr(value, each.name)) for each in fields(value)}
    if isinstance(value, Mapping):
        return {str(key): plain(member) for key, member in value.items()}
    if isinstance(value, list | tuple):
        return [plain(member) for member in value]
    if isinstance(value, Fraction | Decimal | float):
        return float(value) if math.isfinite(value) else None
    return value.value if isinstance(value, Enum) else value


def brief(value: Any, quote: bool = False) -> str:
    if isinstance(value, Fraction | float):
        return f"{float(value):.9g}"
    if isinstance(value, tuple | list) and len(repr(value)) > 60:
        return f"[{len(value)} items]"
    return repr(value) if quote else "" if value is None else str(value)
