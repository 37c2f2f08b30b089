"""Playing with random cards, which is stored nowhere but may take a cluster."""

from dataclasses import replace
from typing import Any

from pipeline.questions.chart.question import ChartSource, read_chart_for
from pipeline.questions.choosing import Source, choose_doubled_bet, in_bets
from pipeline.questions.options import Amount, question, whole
from pipeline.questions.play.observed import Simulation, observe
from pipeline.questions.risk.simulator import Simulator

from .performing import perform, take_cluster


@question
def simulate(
    paytable: Source,
    *,
    hands: int,
    sessions: int = 1,
    bankroll: Amount | None = None,
    goal: Amount | None = None,
    chart: ChartSource | None = None,
    seed: int = 0,
    **options: Any,
) -> Simulation:
    """Play with random cards, and compare with the exact figures.

    hands, sessions            the deals of a session, and how many sessions
    bankroll, goal             a session ends early when the one is gone, or it is the other ahead
    chart                      a chart to play by, in place of perfect play
    seed                       the same one gives the same cards, on any number of workers
    double_up, double_up_to    double each win so many times, if it is at most so many coins
    max_doubles, double_cap    the machine's limits on doubles, and on a doubled win

    The work is done in this process, unless `workers` or `scheduler` asks for a cluster.
    `load_paytable` lists the other options.
    """
    cluster = take_cluster(options)
    bet, doubling = choose_doubled_bet(paytable, options)
    simulator = Simulator(
        bet,
        None if chart is None else read_chart_for(bet, chart),
        doubling,
        whole(hands, "hands"),
        sessions,
        in_bets(bankroll, "bankroll", bet),
        in_bets(goal, "goal", bet),
        seed,
    )
    _ = simulator.terms  # Checks the amounts, and builds the tables once rather than on each thread.
    return observe(
        simulator,
        perform(simulator, replace(cluster, local=not (cluster.workers or cluster.scheduler) or cluster.local)),
    )
