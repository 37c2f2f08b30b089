"""Where work is done: in this process, or as a Prefect flow on a Dask cluster."""

from dataclasses import replace
from pathlib import Path
from typing import Any, TypeVar

from pipeline.errors import InputError
from pipeline.questions.chart.question import ChartSource, read_chart_for
from pipeline.questions.choosing import Source, choose_doubled_bet, in_bets
from pipeline.questions.options import CLUSTER, Amount, question, whole
from pipeline.questions.play.observed import Simulation, observe
from pipeline.questions.risk.simulator import Simulator
from pipeline.spelling import option
from pipeline.units.executors import local_executor
from pipeline.units.protocols import Work, directly

from .settings import CLUSTER_TIMEOUT_SECONDS, Cluster

T = TypeVar("T")


def take_cluster(options: dict[str, Any]) -> Cluster:
    """Takes its own out of the options."""
    own = {each.name: options.pop(each.name) for each in CLUSTER if each.name in options}
    for name in own.keys() & {"tls_ca", "tls_cert", "tls_key"}:
        if not Path(own[name]).is_file():
            raise InputError(f"{option(name)}: there is no file {own[name]}.")
        own[name] = str(Path(own[name]).resolve())
    return Cluster(timeout=own.pop("cluster_timeout", CLUSTER_TIMEOUT_SECONDS), **own)


def perform(work: Work[T], cluster: Cluster) -> T:
    if cluster.local:
        with local_executor(cluster.workers) as executor:
            return work(executor, directly)
    from pipeline.flows import launch_flow

    return launch_flow(work, cluster)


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
