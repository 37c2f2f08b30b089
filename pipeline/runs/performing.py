"""Where work is done: in this process, or as a Prefect flow on a Dask cluster."""

from dataclasses import replace
from pathlib import Path
from typing import Any, TypeVar

from pipeline.errors import InputError
from pipeline.paytable.double_up import MOST_DOUBLES
from pipeline.questions.arguments import Amount, whole, whole_or_none, with_notices
from pipeline.questions.chart.question import ChartSource, read_chart_for
from pipeline.questions.choosing import Source, choose_bet, in_bets, read_double_up
from pipeline.questions.play.observed import Observed
from pipeline.questions.play.question import Simulation
from pipeline.questions.risk.simulator import Simulator
from pipeline.runs.settings import CLUSTER_TIMEOUT_SECONDS, Cluster
from pipeline.spelling import option
from pipeline.units.executors import local_executor
from pipeline.units.protocols import Work, directly

T = TypeVar("T")

MAX_WORKERS = 1024


def take_cluster(options: dict[str, Any]) -> Cluster:
    """Takes its own out of the options."""
    return Cluster(
        workers=whole_or_none(options.pop("workers", None), "workers", 1, MAX_WORKERS),
        scheduler=options.pop("scheduler", None),
        timeout=whole(options.pop("cluster_timeout", CLUSTER_TIMEOUT_SECONDS), "cluster-timeout"),
        tls_ca=_certificate(options.pop("tls_ca", None), "tls-ca"),
        tls_cert=_certificate(options.pop("tls_cert", None), "tls-cert"),
        tls_key=_certificate(options.pop("tls_key", None), "tls-key"),
        local=bool(options.pop("local", False)),
    )


def perform(work: Work[T], cluster: Cluster) -> T:
    if cluster.local:
        with local_executor(cluster.workers) as executor:
            return work(executor, directly)
    from pipeline.flows import launch_flow

    return launch_flow(work, cluster)


def _certificate(path: str | Path | None, name: str) -> str | None:
    if path and not Path(path).is_file():
        raise InputError(f"{option(name)}: there is no file {path}.")
    return str(Path(path).resolve()) if path else None


@with_notices
def simulate(
    paytable: Source,
    *,
    hands: int,
    sessions: int = 1,
    bankroll: Amount | None = None,
    goal: Amount | None = None,
    chart: ChartSource | None = None,
    seed: int = 0,
    double_up: int = 0,
    double_up_to: Amount | None = None,
    max_doubles: int = MOST_DOUBLES,
    double_cap: Amount | None = None,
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
    bet = choose_bet(paytable, **options)
    simulator = Simulator(
        bet,
        None if chart is None else read_chart_for(bet, chart),
        read_double_up(bet, double_up, double_up_to, max_doubles, double_cap),
        whole(hands, "hands"),
        whole(sessions, "sessions"),
        in_bets(bankroll, "the bankroll", bet),
        in_bets(goal, "the goal", bet),
        whole(seed, "seed", 0),
    )
    _ = simulator.terms  # Checks the amounts, and builds the tables once rather than on each thread.
    tallies = perform(simulator, cluster if cluster.workers or cluster.scheduler else replace(cluster, local=True))
    observed = Observed(simulator, tallies)
    return Simulation(
        bet.paytable.id,
        bet.coins,
        bet.plays,
        simulator.seed,
        observed.deals,
        observed.hands(),
        observed.sessions(),
        *observed.returns(is_net=False),
        *(observed.returns(is_net=True) if bet.paytable.money else ()),
        paid_coins=bet.paid_coins,
        title=bet.title,
        feature=simulator.dealer.expected.details,
    )
