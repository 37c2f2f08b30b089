"""The `vpoker` command. Each command parses its options, calls one function of the API, and prints the result."""

import click

from pipeline.cli import (
    analyze,
    chart,
    hand,
    hilo,
    history,
    par,
    paytables,
    play,
    progressive,
    review,
    risk,
    run,
    serve,
    sweep,
)
from pipeline.cli.program import Group, run_program

vpoker = Group("vpoker", help="Exact video poker mathematics: returns, hit frequencies and strategy.")
click.version_option(package_name="video-poker-pipeline")(vpoker)

for _command in (
    run.run,
    history.query,
    paytables.list_paytables,
    analyze.analyze,
    hand.hand,
    paytables.import_paytables,
    run.schedule,
    history.runs,
    history.latest,
    history.diff,
    sweep.sweep,
    sweep.breakeven,
    chart.chart,
    risk.risk,
    play.simulate,
    play.train,
    hilo.hilo,
    history.report,
    par.par,
    progressive.progressive,
    review.review,
    serve.serve,
):
    vpoker.add_command(_command)


def main() -> None:
    run_program(vpoker)
