"""Commands about playing: the best holds, the risk, and practice."""

import sys
from typing import Any

import click

import pipeline as vp
from pipeline.cli.options import (
    Form,
    bankroll_option,
    chart_option,
    cluster_options,
    double_cap_options,
    double_up_options,
    form_options,
    paytable_options,
    seed_option,
    state_option,
    stored_option,
)
from pipeline.cli.output import print_blocks, show
from pipeline.cli.program import Command
from pipeline.errors import InputError


@click.command(cls=Command)
@paytable_options
@state_option
@click.option("--rolled", multiple=True, metavar="NAME=VALUE", help="A rule's roll that is showing, as in Dice=7.")
@click.argument("cards", nargs=-1, required=True)
@stored_option
@click.option("--chart-line", is_flag=True, help="Also derive the chart, and name its line. --json always does.")
@form_options
def hand(form: Form, chart_line: bool, **options: Any) -> None:
    """All 32 holds of a deal, best first.

    CARDS are written as in "As Td 2c 2d 9h", with Jk for a joker and Jc/Qc for a card with two faces.
    With taxes or tips, holds are ranked by what the player keeps.
    """
    ranked = vp.analyze_hand(**options)
    show(ranked, form)
    if chart_line and form == Form.TEXT:
        from pipeline.questions import hand

        print_blocks(hand.chart_line(ranked))


@click.command(cls=Command)
@paytable_options
@state_option
@click.option("--max-lines", type=int, metavar="N", help="The best chart of this length.")
@click.option("--save", type=click.Path(dir_okay=False), help="Write the chart as text to edit, or FILE.html to print.")
@click.option("--force", is_flag=True, help="Let --save replace a file.")
@click.option("--score", metavar="FILE", help="Score this chart instead of deriving one.")
@click.option("--versus", metavar="PAYTABLE", help="Where its perfect play differs, and what that costs.")
@form_options
def chart(max_lines: int | None, score: str | None, form: Form, **options: Any) -> None:
    """A ranked list of holds, with exactly what following it returns.

    With taxes or tips, the chart is for what the player keeps.
    """
    if score and max_lines:
        raise InputError("--score takes the chart as it is. Leave out --max-lines.")
    result = vp.score_chart(chart=score, **options) if score else vp.make_chart(max_lines=max_lines, **options)
    show(result, form)


@click.command(cls=Command)
@paytable_options
@click.option("--hands", type=int, metavar="N", help="Deals in a session.  [default: no end]")
@click.option("--until-hit", metavar="HAND", help="Play until this line hits.")
@state_option
@bankroll_option
@click.option("--ruin", metavar="RATE", help="The chance of ruin to find the bankroll for.  [default: 1%]")
@chart_option
@click.option("--rebate", metavar="RATE", help="The share of a session's loss that comes back, such as 10%.")
@click.option("--hand-pay", metavar="AMOUNT", help="Count the wins of this much money or more, such as 2000.")
@double_up_options
@stored_option
@form_options
def risk(form: Form, **options: Any) -> None:
    """Variance, results, ruin and bankroll.

    A bet is the stake on one line, without any fee. Ruin is being unable to cover the next deal.
    """
    show(vp.assess_risk(**options), form)


@click.command(cls=Command)
@paytable_options
@click.option("--hands", type=int, required=True, metavar="N", help="Deals in a session.")
@click.option("--sessions", default=1, show_default=True, metavar="N")
@bankroll_option
@click.option("--goal", metavar="BETS", help="End a session once it is this far ahead.")
@chart_option
@double_up_options
@seed_option
@cluster_options
@stored_option
@form_options
def simulate(form: Form, **options: Any) -> None:
    """Play with random cards, and compare with the exact figures.

    Runs in this process unless --workers or --scheduler asks for a cluster.
    """
    show(vp.simulate(**options), form)


@click.command(cls=Command)
@paytable_options
@click.option("--credits", default=1000, show_default=True, metavar="N")
@click.option("--hard", is_flag=True, help="Deal hands whose two best holds are close.")
@double_cap_options
@click.option("--seed", type=int, metavar="S", help="Seeds the random cards.  [default: none]")
def train(**options: Any) -> None:
    """A machine to play in the terminal, which corrects your holds. Play money only."""
    machine = vp.train(**options)
    if not (sys.stdin.isatty() and sys.stdout.isatty()):
        raise InputError("the trainer needs a terminal for its keys and screen, so its paytable cannot be piped in.")

    from pipeline.questions.play.screen import Trainer, score

    Trainer(machine).run()
    print(f"Cashed out {machine.money.show(machine.credits + machine.win)} of play money. {score(machine)}.")


@click.command(cls=Command)
@paytable_options
@click.argument("file")
@click.option(
    "--listed", default=20, show_default=True, metavar="N", help="How many of the costliest mistakes to list."
)
@click.option("--to", metavar="FILE", help="Write every hand's cost to a .csv or .parquet file.")
@click.option("--force", is_flag=True, help="Replace that file if it is there.")
@click.option("--skip-bad-rows", is_flag=True, help="List the rows that cannot be read, and score the rest.")
@stored_option
@form_options
def review(form: Form, **options: Any) -> None:
    """Your mistakes, their cost and your true return.

    FILE is a table with the columns deal and hold. An empty hold discards all. A row may have its own game, coins,
    plays, denomination and player; PAYTABLE is for those that name no game.
    """
    show(vp.review_hands(**options), form)
