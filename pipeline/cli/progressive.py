"""`vpoker progressive`: a meter's economics."""

from __future__ import annotations

from typing import Any

import click

import pipeline as vp
from pipeline.cli.options import Form, form_options, paytable_options
from pipeline.cli.output import print_facts, print_heading, print_table, show
from pipeline.cli.program import Command
from pipeline.paytable.amounts import format_number, format_percent, format_rate

_CHANGES_SHOWN = 15


@click.command(cls=Command)
@paytable_options
@click.option("--line", multiple=True, required=True, metavar="HAND", help="The line that pays the meter.")
@click.option("--reset", multiple=True, required=True, metavar="COINS", help="Where it starts; or money: $1,000.")
@click.option(
    "--contribution", multiple=True, required=True, metavar="RATE", help="The share of each bet that it gains."
)
@form_options
def progressive(form: Form, **options: Any) -> None:
    """A meter's jackpot, cycle, return and break-even level. Repeat the three options for several meters."""
    show(vp.assess_progressive(**options), form, _print_progressive)


def _print_progressive(found: vp.Progressive) -> None:
    players = found.fixed, found.adapting
    print_heading(f"{found.title}: {format_percent(found.reset_rtp)} at the reset", first=True)
    rows = [["Total return", *(format_percent(player.rtp) for player in players)]]
    if found.money:
        rows.append(["After taxes, tips and cash back", *(format_percent(player.net_rtp or 0) for player in players)])
    print_table(["", "Reset strategy", "Adapting"], rows)
    if len(found.meters) > 1:
        print(f"With several meters, adapting is APPROXIMATE, to within about {found.adapting.rtp_error:.0e}.")
    for number, terms in enumerate(found.meters):
        print_heading(
            f"{terms.hand}: resets to {format_number(terms.reset, ',')} coins, gains {format_rate(terms.contribution)}"
        )
        lives = [player.meters[number] for player in players]
        rows = [
            ["Mean jackpot, coins", *(f"{life.mean_jackpot:,.2f}" for life in lives)],
            ["Its standard deviation", *(f"{life.jackpot_deviation:,.2f}" for life in lives)],
            ["Cycle, deals", *(f"{life.cycle:,.1f}" for life in lives)],
            ["Cost of the reset", *(format_percent(life.reset_cost, 4) for life in lives)],
            ["Cycles that reach break-even", *(format_percent(life.cycles_past_breakeven, 4) for life in lives)],
            ["Deals played from there on", *(format_percent(life.deals_past_breakeven, 4) for life in lives)],
        ]
        if found.money and found.money.denomination:
            rows.insert(1, ["Mean jackpot", *(found.money.show(life.mean_jackpot) for life in lives)])
        print_table(["", "Reset strategy", "Adapting"], rows)
        print_facts(
            [("Breaks even at", "no meter" if terms.breakeven_coins is None else f"{terms.breakeven_coins:,} coins")]
        )
        if changes := terms.strategy_changes:
            largest = sorted(changes, key=lambda change: -change.deals)[:_CHANGES_SHOWN]
            print_heading(f"Holds change at {len(changes):,} levels. The {len(largest)} that matter most often:")
            print_table(
                ["Meter", "Deals", "Example", "Hold before", "Hold after"],
                [
                    [f"{each.meter_coins:,}", f"{each.deals:,}", each.deal, each.hold_before, each.hold_after]
                    for each in changes
                    if each in largest
                ],
            )
