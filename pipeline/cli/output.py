"""Results on stdout: aligned text, JSON or CSV."""

import csv
import json
import re
import sys
from collections.abc import Callable, Iterable, Sequence
from fractions import Fraction
from typing import Any, TypeVar

import click

from pipeline.cli.options import Form
from pipeline.results import Result, plain

R = TypeVar("R", bound=Result)

_NUMERIC = re.compile(r"(?:[-+$€£]*[\d,.]+(?:e[-+]?\d+)?%?(?: [A-Z]{3})?|-?)")


def show(result: R, form: Form, print_text: Callable[[R], None]) -> None:
    if form == Form.JSON:
        print(to_json(result.to_dict(), indent=2))
    elif form == Form.CSV:
        rows = result.rows()
        print_csv(list(rows[0] if rows else result.empty_columns), (row.values() for row in rows))
    else:
        print_text(result)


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
    cells = [[printable(cell) for cell in row] for row in rows]
    columns = list(zip(map(printable, headings), *cells, strict=True))
    widths = [max(map(len, column)) for column in columns]
    aligners = [str.rjust if all(map(_NUMERIC.fullmatch, column[1:])) else str.ljust for column in columns]
    for number, row in enumerate(zip(*columns, strict=True)):
        line = "  ".join(align(cell, width) for cell, width, align in zip(row, widths, aligners, strict=True))
        click.echo(click.style(line.rstrip(), bold=True) if number == 0 else line.rstrip())


def print_facts(facts: Iterable[tuple[str, object]]) -> None:
    facts = list(facts)
    width = max(len(label) for label, _ in facts)
    for label, value in facts:
        click.echo(f"{label:<{width}}  {printable(value)}")


def print_heading(text: str, first: bool = False) -> None:
    click.secho(("" if first else "\n") + printable(text), bold=True)


def printable(value: object) -> str:
    """Text from a user's file must not steer the terminal."""
    return "" if value is None else re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", str(value))


def _inert(value: Any) -> Any:
    """A spreadsheet would run text that starts like a formula; an apostrophe keeps it text."""
    if isinstance(value, str) and value.lstrip(" ").startswith(("=", "+", "-", "@", "\t", "\r")):
        return f"'{value}"
    return float(value) if isinstance(value, Fraction) else value
