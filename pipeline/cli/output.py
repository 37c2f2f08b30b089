"""Results on stdout: aligned text, JSON or CSV."""

import csv
import json
import re
import sys
import textwrap
from collections.abc import Iterable, Sequence
from fractions import Fraction
from typing import Any

import click

from pipeline.blocks import (
    Block,
    Fact,
    Help,
    Note,
    Table,
    Verbatim,
    abridged,
    are_numbers,
    in_runs,
    in_sections,
    without_plots,
)
from pipeline.results import Result, plain

_NOTE_WIDTH = 110


def show(result: Result, form: str) -> None:
    if form == "json":
        print(to_json(result.to_dict(), indent=2))
    elif form == "csv":
        columns, rows = result.table()
        print_csv(columns, (row.values() for row in rows))
    else:
        print_blocks(result.blocks())


def print_blocks(blocks: Iterable[Block]) -> None:
    sections = in_sections(block for block in abridged(without_plots(blocks)) if not isinstance(block, Help))
    for number, (heading, own) in enumerate(sections):
        if number:
            print()
        if heading.text:
            click.secho(_printable(heading.text), bold=True)
        for index, (_, run) in enumerate(in_runs(own)):
            if index:
                print()
            label_width = max(len(getattr(block, "label", "")) for block in run)
            for block in run:
                _print_block(block, label_width)


def _print_block(block: Block, label_width: int) -> None:
    match block:
        case Fact(label, value, detail):
            print(_printable(f"{label:<{label_width}}  {value}{detail and f' ({detail})'}"))
        case Note(text):
            print(textwrap.fill(_printable(text), _NOTE_WIDTH, break_long_words=False, break_on_hyphens=False))
        case Verbatim(text):
            print(*map(_printable, text.split("\n")), sep="\n")
        case Table(rows):
            if block.caption:
                print(_printable(block.caption))
            if columns := list(block.columns):
                print_table(columns, ([row.get(name) for name in columns] for row in rows))


def to_json(value: Any, indent: int | None = None) -> str:
    return json.dumps(plain(value), indent=indent, default=str, allow_nan=False)


def print_csv(columns: Sequence[str], rows: Iterable[Iterable[Any]]) -> None:
    writer = csv.writer(sys.stdout, lineterminator="\n")
    writer.writerow(map(_inert, columns))
    writer.writerows(map(_inert, row) for row in rows)


def print_table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Columns as wide as their contents, numbers to the right. No digit is ever cut off or wrapped.

    Importing a library for this would add a tenth to the time of a whole command.
    """
    cells = [[_printable(cell) for cell in row] for row in rows]
    columns = list(zip(map(_printable, headings), *cells, strict=True))
    widths = [max(map(len, column)) for column in columns]
    aligners = [str.rjust if are_numbers(column[1:]) else str.ljust for column in columns]
    for number, row in enumerate(zip(*columns, strict=True)):
        line = "  ".join(align(cell, width) for cell, width, align in zip(row, widths, aligners, strict=True))
        click.echo(click.style(line.rstrip(), bold=True) if number == 0 else line.rstrip())


def _printable(value: object) -> str:
    """Text from a user's file must not steer the terminal."""
    return "" if value is None else re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", str(value))


def _inert(value: Any) -> Any:
    """A spreadsheet would run text that starts like a formula; an apostrophe keeps it text."""
    if isinstance(value, str) and value.lstrip(" ").startswith(("=", "+", "-", "@", "\t", "\r")):
        return f"'{value}"
    return float(value) if isinstance(value, Fraction) else value
