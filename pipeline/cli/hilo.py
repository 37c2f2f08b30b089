"""`vpoker hilo`: California High/Low Split."""

from typing import Any

import click

import pipeline as vp
from pipeline.cli.options import Form, form_options, rules_option, seed_option
from pipeline.cli.output import show
from pipeline.cli.program import CommandGroup
from pipeline.questions.high_low.rules import Policy

hilo = CommandGroup("hilo", help="California High/Low Split: showdowns, equity and the best draw.")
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
    show(vp.showdown(**options), form)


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
    show(vp.equity(**options), form)


@hilo.command()
@click.argument("cards", nargs=-1, required=True)
@players_option
@rules_option
@form_options
def hand(form: Form, **options: Any) -> None:
    """The legal draws of a deal, by pot share against unknown hands."""
    show(vp.analyze_high_low_hand(**options), form)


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
    show(vp.simulate_high_low(**options), form)
