"""The `vpoker` command. Commands are thin, and import what they need only when they run."""

import click

from pipeline.cli import analyze, chart, hand, hilo, paytables, play, risk, run, stored, sweep
from pipeline.cli.program import Group, run_program

vpoker = Group("vpoker", help="Exact video poker mathematics: returns, hit frequencies and strategy.")
click.version_option(package_name="video-poker-pipeline")(vpoker)

for _command in (
    run.run,
    stored.query,
    paytables.list_paytables,
    analyze.analyze,
    hand.hand,
    paytables.import_paytables,
    run.schedule,
    stored.runs,
    stored.diff,
    sweep.sweep,
    sweep.breakeven,
    chart.chart,
    risk.risk,
    play.simulate,
    play.train,
    hilo.hilo,
    stored.report,
):
    vpoker.add_command(_command)


def main() -> None:
    run_program(vpoker)
