"""`vpoker simulate` and `vpoker train`."""

from __future__ import annotations

import sys
from typing import TYPE_CHECKING, Any

import click

import pipeline as vp
from pipeline.cli.figures import feature_facts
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
    stored_option,
)
from pipeline.cli.output import print_facts, print_heading, print_table, show
from pipeline.cli.program import Command
from pipeline.errors import InputError

if TYPE_CHECKING:
    from pipeline.results import Number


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
    show(vp.simulate(**options), form, _print_simulation)


def _print_simulation(found: vp.Simulation) -> None:
    def row(name: str, *figures: Number | None) -> list[str]:
        return [name, *("-" if figure is None else f"{float(figure):.6%}" for figure in figures)]

    print_heading(f"{found.title}: {found.deals:,} random deals, seed {found.seed}", first=True)
    rows = [row("Return", found.rtp, found.expected_rtp, found.standard_error)]
    sessions = found.sessions
    if found.net_rtp is not None:
        rows.append(row("Net return", found.net_rtp, found.expected_net_rtp, found.net_standard_error))
    rows += [row(hand.hand, hand.probability, hand.expected_probability, hand.standard_error) for hand in found.hands]
    if sessions.count > 1:
        rows.append(row("Sessions ahead", sessions.ahead, None, sessions.ahead_standard_error))
        rows.append(row("Sessions ruined", sessions.ruined, sessions.expected_ruined, sessions.ruined_standard_error))
        rows.append(row("Sessions reached goal", sessions.reached_goal, None, sessions.reached_goal_standard_error))
    print_table(["", "Observed", "Exact", "Standard error"], rows)
    exact = found.expected_variance
    facts = [("Variance a hand", f"{found.variance:,.4f}" + (f" (exactly {float(exact):,.4f})" if exact else ""))]
    if sessions.count == 1 and (sessions.ruined or sessions.reached_goal):
        facts.append(("Ended early", "ruined" if sessions.ruined else "at the goal"))
    print()
    print_facts(facts + feature_facts(found))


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

    from pipeline.play.screen import Trainer, score

    Trainer(machine).run()
    print(f"Cashed out {machine.money.show(machine.credits + machine.win)} of play money. {score(machine)}.")
