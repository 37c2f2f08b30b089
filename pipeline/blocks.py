"""What a result is shown as: a stream of blocks, which a terminal prints and a page lays out.

    yield Heading("9/6 Jacks or Better")
    yield Table([{"Hand": "Flush", "Pay": "6"}, {"Hand": "Straight", "Pay": "4"}])
    yield Fact("Return", "99.543904%", "exactly 1653526326983/1661102543100")

A block holds plain text, so each renderer does its own escaping. A `key` is for a page's styles and scripts.
"""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from typing import Any

EXCERPT_ROWS = 40

_NUMERIC = re.compile(r"[-+$€£]*[\d,.]+(?:e[-+]?\d+)?%?(?: [A-Z]{3})?|-?")


@dataclass(frozen=True)
class Heading:
    """It starts a section."""

    text: str
    key: str = ""


@dataclass(frozen=True)
class Fact:
    """A page shows one that has a key as a large tile."""

    label: str
    value: str
    detail: str = ""
    key: str = ""


@dataclass(frozen=True)
class Note:
    text: str
    key: str = "note"


@dataclass(frozen=True)
class Help(Note):
    """An explanation for a newcomer, which a terminal leaves out."""


@dataclass(frozen=True)
class Verbatim:
    text: str


@dataclass(frozen=True)
class Plot:
    """A terminal leaves it out, so a table or a fact must have its main figures too."""

    figure: dict[str, Any]
    label: str
    key: str


@dataclass(frozen=True)
class Held:
    """A cell of cards. A page draws the whole deal, with the held ones lit; a terminal names only those."""

    deal: Sequence[str]
    positions: Sequence[int]

    @classmethod
    def of(cls, deal: str, hold: str | None = None) -> Held:
        """By name, as "Jk Jk 9s 4s 2s" and "Jk 9s". By default all are held."""
        names, positions = deal.split(), list[int]()
        for card in names if hold is None else hold.split():
            positions.append(next(at for at, name in enumerate(names) if name == card and at not in positions))
        return cls(names, positions)

    def __str__(self) -> str:
        return " ".join(self.deal[at] for at in self.positions) or "nothing"


@dataclass(frozen=True)
class Marked:
    """A cell that a page colours as "good" or "bad", or makes a link."""

    text: str
    key: str = ""
    link: str | None = None

    def __str__(self) -> str:
        return self.text


Cell = str | int | Held | Marked | None


@dataclass(frozen=True)
class Table:
    """Each row maps headings to cells. A column that is None in every row is left out."""

    rows: Sequence[Mapping[str, Cell]]
    key: str = ""
    caption: str = ""
    wide: Collection[str] = ()  # The columns that a narrow page does without.
    text_only: Collection[str] = ()  # Those for a terminal, which draws no cards and opens no rows.
    opens_to: Sequence[Sequence[Block]] = ()  # For each row, what a page shows when it is opened.
    has_total: bool = False  # In its last row.
    excerpt: Sequence[Mapping[str, Cell]] = ()  # What a terminal shows of a long table. A page has every row.
    excerpt_is: str = "the first"

    @property
    def columns(self) -> dict[str, bool]:
        """Each heading, and whether its cells are numbers."""
        headings = dict.fromkeys(heading for row in self.rows for heading in row)
        cells = {name: [str(row[name]) for row in self.rows if row.get(name) is not None] for name in headings}
        return {name: are_numbers(texts) for name, texts in cells.items() if texts}


Block = Heading | Fact | Note | Verbatim | Plot | Table
Blocks = Iterator[Block]


def are_numbers(texts: Iterable[str]) -> bool:
    return all(map(_NUMERIC.fullmatch, texts))


def in_runs(blocks: Iterable[Block]) -> list[tuple[str, list[Block]]]:
    """Neighbours of one kind, under its name, so that facts can be aligned with each other."""
    return [(kind, list(run)) for kind, run in groupby(blocks, lambda block: type(block).__name__)]


def in_sections(blocks: Iterable[Block]) -> list[tuple[Heading, list[Block]]]:
    sections: list[tuple[Heading, list[Block]]] = []
    for block in blocks:
        if isinstance(block, Heading):
            sections.append((block, []))
        elif sections:
            sections[-1][1].append(block)
        else:
            sections.append((Heading(""), [block]))
    return sections


def without_plots(blocks: Iterable[Block]) -> Blocks:
    """For where none can be drawn. A section that was only a plot and its help goes with it."""
    for heading, own in in_sections(blocks):
        if not any(isinstance(block, Plot) for block in own) or not all(isinstance(each, Plot | Help) for each in own):
            yield heading
            yield from (block for block in own if not isinstance(block, Plot))


def abridged(blocks: Iterable[Block]) -> Blocks:
    """For where a table cannot be searched or scrolled."""
    for block in blocks:
        if isinstance(block, Table) and 0 < len(block.excerpt) < len(block.rows):
            yield replace(block, rows=block.excerpt)
            count = f"{len(block.excerpt):,} of {len(block.rows):,} rows"
            yield Note(f"These are {count}: {block.excerpt_is}. The JSON has them all.")
        else:
            yield block


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}" if count == 1 else f"{count:,} {noun}s"


def assumptions(sentences: Iterable[str]) -> Blocks:
    return (Note(f"Assumed: {sentence}", "notice") for sentence in sentences)
