"""`vpoker simulate` and `vpoker train`."""

import random
import sys
from dataclasses import replace
from typing import Any

import click

from pipeline.batch.settings import Cluster
from pipeline.cli.analyze import split_card_facts
from pipeline.cli.options import Form, cluster_options, form_options, plays_option, seed_option
from pipeline.cli.output import print_data, print_facts, print_heading, print_table
from pipeline.cli.paytable_options import Chosen, paytable_options, split_card_options
from pipeline.cli.play_options import Doubling, bankroll_option, double_cap_options, double_up_options, in_bets
from pipeline.cli.program import Command
from pipeline.cli.run import perform
from pipeline.errors import InputError

MAX_CREDITS = 10**9


@click.command(cls=Command)
@split_card_options
@paytable_options
@click.option("--hands", type=click.IntRange(min=1), required=True, metavar="N", help="Deals in a session.")
@click.option("--sessions", type=click.IntRange(min=1), default=1, show_default=True, metavar="N")
@bankroll_option
@click.option("--goal", metavar="BETS", help="End a session once it is this far ahead.")
@click.option("--chart", metavar="FILE", help="Play this saved chart.  [default: perfect play]")
@plays_option
@double_up_options
@seed_option
@cluster_options
@form_options
def simulate(
    chosen: Chosen,
    hands: int,
    sessions: int,
    bankroll: str | None,
    goal: str | None,
    chart: str | None,
    plays: int,
    doubling: Doubling,
    seed: int,
    cluster: Cluster,
    form: Form,
) -> None:
    """Play with random cards, and compare with the exact figures.

    Runs in this process unless --workers or --scheduler asks for a cluster.
    """
    limits = in_bets(bankroll, "the bankroll", chosen), in_bets(goal, "the goal", chosen)

    from pipeline.batch.simulate import SimulationJob
    from pipeline.charts.chart import Judge
    from pipeline.charts.text import load_chart
    from pipeline.play.simulation import Simulation
    from pipeline.play.strategy import Strategy
    from pipeline.records import split_card_record

    paytable = chosen.paytable
    followed = load_chart(chart, paytable.deck, Judge(paytable, chosen.paid_coins).high_cards) if chart else None
    strategy = Strategy(paytable, chosen.coins, chosen.split_card, plays, doubling(chosen), followed)
    job = SimulationJob(Simulation(strategy, hands, sessions, *limits, seed))
    document: dict[str, Any] = {"paytable_id": paytable.id, "coins": chosen.coins, "plays": plays, "seed": seed}
    document |= perform(job, cluster if cluster.workers or cluster.scheduler else replace(cluster, local=True))
    if chosen.split_card:
        document["split_card"] = split_card_record(strategy.analyses[0])
    if not print_data(form, document, document["hands"]):
        _print_simulation(chosen, document)


def _print_simulation(chosen: Chosen, found: dict[str, Any]) -> None:
    def row(name: str, *figures: Any) -> list[str]:
        return [name, *("-" if figure is None else f"{float(figure):.6%}" for figure in figures)]

    print_heading(f"{chosen.title}: {found['deals']:,} random deals, seed {found['seed']}", first=True)
    rows = [row("Return", found["rtp"], found["expected_rtp"], found["standard_error"])]
    if "net_rtp" in found:
        rows.append(row("Net return", found["net_rtp"], found["expected_net_rtp"], found["net_standard_error"]))
    rows += [row(h["hand"], h["probability"], h["expected_probability"], h["standard_error"]) for h in found["hands"]]
    sessions = found["sessions"]
    for ending in ("ahead", "ruined", "reached_goal") if sessions["count"] > 1 else ():
        figures = sessions[ending], sessions.get(f"expected_{ending}"), sessions[f"{ending}_standard_error"]
        rows.append(row(f"Sessions {ending.replace('_', ' ')}", *figures))
    print_table(["", "Observed", "Exact", "Standard error"], rows)
    exact = found["expected_variance"]
    facts = [("Variance a hand", f"{found['variance']:,.4f}" + (f" (exactly {float(exact):,.4f})" if exact else ""))]
    if sessions["count"] == 1 and (sessions["ruined"] or sessions["reached_goal"]):
        facts.append(("Ended early", "ruined" if sessions["ruined"] else "at the goal"))
    print()
    print_facts(facts + (split_card_facts(found["split_card"]) if chosen.split_card else []))


@click.command(cls=Command)
@split_card_options
@paytable_options
@click.option("--credits", type=click.IntRange(1, MAX_CREDITS), default=1000, show_default=True, metavar="N")
@click.option("--hard", is_flag=True, help="Deal hands whose two best holds are close.")
@double_cap_options
@click.option("--seed", type=click.IntRange(min=0), metavar="S", help="Seeds the random cards.  [default: none]")
def train(chosen: Chosen, credits: int, hard: bool, doubling: Doubling, seed: int | None) -> None:
    """A machine to play in the terminal, which corrects your holds. Play money only."""
    if not (sys.stdin.isatty() and sys.stdout.isatty()):
        raise InputError("the trainer needs a terminal for its keys and screen, so its paytable cannot be piped in.")

    from pipeline.play.machine import Machine
    from pipeline.play.screen import Trainer, score

    machine = Machine(chosen.paytable, chosen.coins, credits, random.Random(seed), hard, doubling(chosen))
    machine.rank([0, 1, 2, 3, 4])  # Builds the tables before the screen hides any notice.
    Trainer(machine).run()
    print(f"Cashed out {machine.money.show(machine.credits + machine.win)} of play money. {score(machine)}.")
