"""The `vpoker` command. Each command parses its options, calls one function of the API, and prints the result."""

import click

from pipeline.cli import design, floor, hilo, history, play, run
from pipeline.cli.program import CommandGroup, run_program

vpoker = CommandGroup("vpoker", help="Exact video poker mathematics: returns, hit frequencies and strategy.")
click.version_option(package_name="video-poker-pipeline")(vpoker)

for _command in (
    design.list_paytables,
    design.import_paytables,
    design.analyze,
    design.par,
    design.breakeven,
    design.progressive,
    design.serve,
    play.hand,
    play.chart,
    play.risk,
    play.simulate,
    play.train,
    play.review,
    floor.floor,
    floor.rank,
    run.run,
    run.schedule,
    run.sweep,
    history.query,
    history.runs,
    history.latest,
    history.diff,
    history.report,
    hilo.hilo,
):
    vpoker.add_command(_command)


def main() -> None:
    run_program(vpoker)
