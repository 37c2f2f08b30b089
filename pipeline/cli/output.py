"""Results on stdout: aligned text, JSON or CSV."""

import csv
import json
import math
import re
import sys
from collections.abc import Iterable, Mapping, Sequence
from decimal import Decimal
from fractions import Fraction
from typing import Any

import click

from pipeline.cli.options import Form

_NUMERIC = re.compile(r"(?:[-+$€£]*[\d,.]+(?:e[-+]?\d+)?%?(?: [A-Z]{3})?|-?)")


def print_data(form: Form, document: Any, records: Sequence[Mapping[str, Any]], columns: Sequence[str] = ()) -> bool:
    """Print the document as JSON or the records as CSV. False if the user wants text instead."""
    if form == Form.JSON:
        print_json(document)
    elif form == Form.CSV:
        names = columns or list(records[0])
        print_csv(names, ([record[name] for name in names] for record in records))
    return form != Form.TEXT


def print_json(document: Any) -> None:
    print(to_json(document, indent=2))


def to_json(value: Any, indent: int | None = None) -> str:
    return json.dumps(_plain(value), indent=indent, default=str, allow_nan=False)


def print_csv(columns: Sequence[str], rows: Iterable[Iterable[Any]]) -> None:
    writer = csv.writer(sys.stdout, lineterminator="\n")
    writer.writerow(map(_inert, columns))
    writer.writerows(map(_inert, row) for row in rows)


def print_table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Columns as wide as their contents, numbers to the right. No digit is ever cut off or wrapped."""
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


def _plain(value: Any) -> Any:
    if isinstance(value, Mapping):
        return {str(key): _plain(member) for key, member in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(member) for member in value]
    if isinstance(value, Fraction | Decimal | float):
        return float(value) if math.isfinite(value) else None
    return value


def _inert(value: Any) -> Any:
    """A spreadsheet would run text that starts like a formula; an apostrophe keeps it text."""
    if isinstance(value, str) and value.lstrip(" ").startswith(("=", "+", "-", "@", "\t", "\r")):
        return f"'{value}"
    return float(value) if isinstance(value, Fraction) else value
