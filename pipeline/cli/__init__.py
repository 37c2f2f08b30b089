"""The `vpoker` command. Commands are thin, and import what they need only when they run."""

import click

from pipeline.cli import analyze, chart, hand, hilo, history, paytables, play, risk, run, sweep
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
    history.diff,
    sweep.sweep,
    sweep.breakeven,
    chart.chart,
    risk.risk,
    play.simulate,
    play.train,
    hilo.hilo,
    history.report,
):
    vpoker.add_command(_command)


def main() -> None:
    run_program(vpoker)
