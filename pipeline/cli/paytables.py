"""`vpoker list` and `vpoker import`."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import click

import pipeline as vp
from pipeline.cli.options import (
    Form,
    form_options,
    hint_options,
    json_option,
)
from pipeline.cli.output import print_table, printable, show
from pipeline.cli.program import Command

if TYPE_CHECKING:
    from pipeline.api.paytables import Catalogue, ImportedPaytable


@click.command("list", cls=Command)
@click.argument("text", nargs=-1)
@click.option("--feature", metavar="NAME", help="Only those with this feature, or with none.")
@form_options
def list_paytables(text: tuple[str, ...], feature: str | None, form: Form) -> None:
    """The catalogue, or the paytables that match TEXT."""
    show(vp.list_paytables(" ".join(text), feature=feature), form, _print_catalogue)


def _print_catalogue(entries: Catalogue) -> None:
    rows = [[each.paytable_id, each.name, each.published_percent and f"{each.published_percent}%"] for each in entries]
    print_table(["Id", "Name", "Published"], rows)


@click.command("import", cls=Command)
@click.argument("file")
@click.option("--to", required=True, type=click.Path(file_okay=False), help="The folder.")
@click.option("--force", is_flag=True, help="Replace files that are there.")
@hint_options
@json_option
def import_paytables(form: Form, **options: Any) -> None:
    """Write each paytable in a CSV, workbook or pasted text as TOML.

    FILE may be - for standard input.
    """
    show(vp.import_paytables(**options), form, _print_imported)


def _print_imported(written: Sequence[ImportedPaytable]) -> None:
    for each in written:
        print(printable(f"Wrote {each.path}: {each.name}, returning {float(each.rtp):.4%}."))
