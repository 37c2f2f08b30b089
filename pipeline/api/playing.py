"""Play with random cards: a simulation, and a machine to practise on."""

from __future__ import annotations

import random
from dataclasses import dataclass, field, replace
from typing import Any

from pipeline.api.arguments import Amount, whole, whole_or_none, with_notices
from pipeline.api.bet_results import BetResult
from pipeline.api.charting import ChartSource, read_chart_for
from pipeline.api.choosing import Source, choose_bet, in_bets, read_double_up
from pipeline.api.performing import perform, take_cluster
from pipeline.paytable.double_up import MOST_DOUBLES
from pipeline.play.machine import Machine
from pipeline.play.observed import Observed, ObservedHand, ObservedSessions
from pipeline.play.simulation import Simulator
from pipeline.results import WITH_MONEY, Number, Row, plain

MAX_CREDITS = 10**9


@dataclass(frozen=True, repr=False)
class Simulation(BetResult):
    """Sampled figures with their standard errors, each beside the one that is `expected`."""

    paytable_id: str
    coins: int
    plays: int
    seed: int
    deals: int
    hands: tuple[ObservedHand, ...]
    sessions: ObservedSessions
    rtp: float
    expected_rtp: Number | None
    standard_error: float
    variance: float
    expected_variance: Number | None
    net_rtp: float | None = field(default=None, metadata=WITH_MONEY)
    expected_net_rtp: Number | None = field(default=None, metadata=WITH_MONEY)
    net_standard_error: float | None = field(default=None, metadata=WITH_MONEY)
    net_variance: float | None = field(default=None, metadata=WITH_MONEY)
    expected_net_variance: Number | None = field(default=None, metadata=WITH_MONEY)
    paid_coins: int = field(kw_only=True)  # Variances are in squared bets of so many.

    headline = ("paytable_id", "deals", "rtp", "standard_error", "expected_rtp")

    def rows(self) -> list[Row]:
        return list(plain(self.hands))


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
        *(whole(hands, "hands"), whole(sessions, "sessions")),
        *(in_bets(bankroll, "the bankroll", bet), in_bets(goal, "the goal", bet)),
        whole(seed, "seed", 0),
    )
    _ = simulator.terms  # Checks the amounts, and builds the tables once rather than on each thread.
    tallies = perform(simulator, cluster if cluster.workers or cluster.scheduler else replace(cluster, local=True))
    observed = Observed(simulator, tallies)
    return Simulation(
        *(bet.paytable.id, bet.coins, bet.plays, simulator.seed, observed.deals, observed.hands(), observed.sessions()),
        *observed.returns(is_net=False),
        *(observed.returns(is_net=True) if bet.paytable.money else ()),
        paid_coins=bet.paid_coins,
        title=bet.title,
        feature=simulator.dealer.expected.details,
    )


def train(
    paytable: Source,
    *,
    credits: int = 1000,
    hard: bool = False,
    seed: int | None = None,
    max_doubles: int = MOST_DOUBLES,
    double_cap: Amount | None = None,
    **options: Any,
) -> Machine:
    """A machine whose buttons are methods. After each draw, its `verdict` says what the hold cost.

    credits                    the play money to start with
    hard                       deal hands whose two best holds are close
    seed                       the same one gives the same cards
    max_doubles, double_cap    the machine's limits on doubles, and on a doubled win

    `load_paytable` lists the other options.
    """
    bet = choose_bet(paytable, **options)
    rng = random.Random(whole_or_none(seed, "seed", 0))
    caps = read_double_up(bet, 0, None, max_doubles, double_cap)
    machine = Machine(bet, whole(credits, "credits", 1, MAX_CREDITS), rng, hard, caps)
    machine.cabinet.rank(machine.cabinet.deal(random.Random(0))[0])  # The wait for its tables comes before play.
    return machine
