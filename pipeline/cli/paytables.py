"""`vpoker list` and `vpoker import`."""

from pathlib import Path

import click

from pipeline.cli.options import Form, form_options, hint_options, json_option
from pipeline.cli.output import print_data, print_json, print_table, printable
from pipeline.cli.program import Command
from pipeline.load.hints import Hints

_LISTED = ("paytable_id", "game", "name", "published_percent")


@click.command("list", cls=Command)
@click.argument("text", nargs=-1)
@form_options
def list_paytables(text: tuple[str, ...], form: Form) -> None:
    """The catalogue, or the paytables that match TEXT."""
    from pipeline.load.catalogue import search

    rows = [(p.id, p.game_id, p.name, p.published and p.published.percent) for p in search(" ".join(text))]
    records = [dict(zip(_LISTED, row, strict=True)) for row in rows]
    if not print_data(form, records, records, _LISTED):
        print_table(["Id", "Name", "Published"], [[row[0], row[2], row[3] and f"{row[3]}%"] for row in rows])


@click.command("import", cls=Command)
@click.argument("file")
@click.option("--to", "folder", required=True, type=click.Path(file_okay=False, path_type=Path), help="The folder.")
@click.option("--force", is_flag=True, help="Replace files that are there.")
@hint_options
@json_option
def import_paytables(file: str, folder: Path, force: bool, hints: Hints, form: Form) -> None:
    """Write each paytable in a CSV, workbook or pasted text as TOML.

    FILE may be - for standard input.
    """
    from pipeline.batch.importing import import_file

    written = import_file(file, folder, hints, force)
    if form == Form.JSON:
        print_json([{"paytable_id": a.paytable.id, "path": str(path), "rtp": a.rtp} for path, a in written.items()])
    else:
        for path, analysis in written.items():
            print(printable(f"Wrote {path}: {analysis.paytable.name}, returning {float(analysis.rtp):.4%}."))
