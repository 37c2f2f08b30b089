"""`vpoker hand`: the holds of one deal."""

from __future__ import annotations

from typing import Any

import click

import pipeline as vp
from pipeline.cli.options import (
    Form,
    form_options,
    paytable_options,
    state_option,
    stored_option,
)
from pipeline.cli.output import print_heading, print_table, show
from pipeline.cli.program import Command


@click.command(cls=Command)
@paytable_options
@state_option
@click.argument("cards", nargs=-1, required=True)
@stored_option
@click.option("--chart-line", is_flag=True, help="Also derive the chart, and name its line. --json always does.")
@form_options
def hand(form: Form, chart_line: bool, **options: Any) -> None:
    """All 32 holds of a deal, best first.

    CARDS are written as in "As Td 2c 2d 9h", with Jk for a joker and Jc/Qc for a card with two faces.
    With taxes or tips, holds are ranked by what the player keeps.
    """
    show(vp.analyze_hand(**options), form, lambda ranked: _print_holds(ranked, chart_line))


def _print_holds(ranked: vp.HandAnalysis, with_chart_line: bool) -> None:
    line, is_net = with_chart_line and ranked.chart_line, ranked.best.net_ev is not None
    print_heading(ranked.title, first=True)
    headings = ["Hold", "Cost", *["Net EV"] * is_net, "EV", "Exactly", "Tie", "Draws", "Winning draws"]
    print_table(headings, map(_row, ranked.holds))
    if line:
        print(f"\nChart line {line.number}: {line.line}, holding {' '.join(line.cards) or 'nothing'}.")


def _row(hold: vp.Hold) -> list[str]:
    wins = ", ".join(f"{hand.hand} {hand.combinations:,}" for hand in hold.hands if hand.pay and hand.combinations)
    return [
        " ".join(hold.cards) or "(discard all)",
        *(f"{float(value):,.6f}" for value in (hold.cost, hold.net_ev, hold.ev) if value is not None),
        hold.ev_exact,
        "tie" * hold.tied,
        f"{hold.draws:,}",
        wins,
    ]
