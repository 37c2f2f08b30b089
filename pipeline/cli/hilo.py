"""`vpoker hilo`: California High/Low Split."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import click

import pipeline as vp
from pipeline.cli.options import (
    Form,
    form_options,
    rules_option,
    seed_option,
)
from pipeline.cli.output import print_heading, print_table, show
from pipeline.cli.program import Group
from pipeline.high_low.rules import Policy
from pipeline.paytable.amounts import format_percent

if TYPE_CHECKING:
    from pipeline.api.high_low import ShownHand

hilo = Group("hilo", help="California High/Low Split: showdowns, equity and the best draw.")
players_option = click.option("--players", type=int, required=True, metavar="N", help="From 3 to 8.")


@hilo.command()
@click.argument("hands", nargs=-1, required=True, metavar="HAND HAND...")
@click.option("--pot", type=int, metavar="CHIPS", help="Also divide this many chips.")
@rules_option
@form_options
def showdown(form: Form, **options: Any) -> None:
    """Name each player's high and low, and divide the pot.

    Give each HAND in quotes, in seat order from the dealer's left. Jk is the bug.
    """
    show(vp.showdown(**options), form, _print_showdown)


def _print_showdown(found: vp.Showdown) -> None:
    print_table(["Hand", "High", "Low", "Bug", "Wins", "Share", "Chips" * bool(found.pot)], map(_row, found.players))


def _row(hand: ShownHand) -> list[object]:
    sides = ("high", hand.bug_for_high, hand.high_share), ("low", hand.bug_for_low, hand.low_share)
    roles = ", ".join(f"{bug} for {side}" for side, bug, _ in sides if bug)
    halves = " and ".join(side for side, _, share in sides if share)
    return [hand.cards, hand.high, hand.low or "no low", roles, halves, hand.share, hand.chips]


@hilo.command()
@click.argument("holds", nargs=-1, required=True, metavar="HOLD HOLD...")
@click.option("--dead", default="", metavar="CARDS", help="Cards known to be out of the deck.")
@click.option("--samples", type=int, metavar="N", help="Sample, even if it need not.")
@seed_option
@rules_option
@form_options
def equity(form: Form, **options: Any) -> None:
    """Pot shares of known holds that draw to five cards.

    Exact up to 100 million ways to draw, and sampled beyond.
    """
    show(vp.equity(**options), form, _print_equity)


def _print_equity(found: vp.PotShares) -> None:
    how = "Exact, over all {:,} ways to draw" if found.exact else f"Sampled: {{:,}} showdowns, seed {found.seed}"
    print_heading(f"{how.format(found.showdowns)} ({found.rules} rules)", first=True)
    print_table(
        ["Hold", "Share", "Exactly" if found.exact else "Standard error", "High", "Low", "Scoop"],
        [
            [each.cards, format_percent(each.share, 4), each.share_exact or f"{each.standard_error:.4%}"]
            + [format_percent(chance, 4) for chance in (each.high, each.low, each.scoop)]
            for each in found.players
        ],
    )
    print("High and Low are the chances of winning or tying for that half.")


@hilo.command()
@click.argument("cards", nargs=-1, required=True)
@players_option
@rules_option
@form_options
def hand(form: Form, **options: Any) -> None:
    """The legal draws of a deal, by pot share against unknown hands."""
    show(vp.analyze_high_low_hand(**options), form, _print_draws)


def _print_draws(found: vp.DrawAnalysis) -> None:
    print_heading(f"{found.deal}, {found.players} players, {found.rules} rules", first=True)
    rows = [[" ".join(hold.cards), 5 - len(hold.cards), f"{hold.share:.2%}"] for hold in found.holds]
    print_table(["Hold", "Draw", "Share"], rows)
    print(f"\n{found.model_note}\nIn {found.checking_games:,} games with real cards, the best hold took", end=" ")
    print(f"{found.holds[0].share + found.model_error:.2%} (standard error {found.standard_error:.2%}).")


@hilo.command()
@players_option
@click.option("--games", default=200_000, show_default=True, metavar="N")
@click.option("--policies", default=",".join(Policy), show_default=True, help="For the players in turn, repeating.")
@seed_option
@rules_option
@form_options
def simulate(form: Form, **options: Any) -> None:
    """Play whole tables from one real deck. Betting is not solved.

    \b
    share  the computed draw; bets, raises and folds by pot share
    call   the computed draw; always calls
    naive  draws for high alone; always calls
    """
    show(vp.simulate_high_low(**options), form, _print_tables)


def _print_tables(found: vp.TableSimulation) -> None:
    games = found.games
    print_heading(f"Sampled: {games:,} games, seed {found.seed}, {found.rules} rules. Ante 1; bets of 2, then 4.", True)
    rows = [
        [seat.policy, f"{seat.chips_per_game:+.4f}", f"{seat.standard_error:.4f}", f"{seat.folds / games:.1%}"]
        for seat in found.players
    ]
    print_table(["Policy", "Chips a game", "Standard error", "Folds"], rows)
