"""Play with random cards: a simulation, and a machine to practise on."""

import random
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from pipeline.blocks import Blocks, Fact, Heading, Note, Plot, Table
from pipeline.games.variant import Bet
from pipeline.pages.plots import COLOURS, GREEN, RED, axis, dashed_line, legend_key, plot_of
from pipeline.paytable.double_up import MOST_DOUBLES
from pipeline.questions.bet_results import BetResult
from pipeline.questions.chart.question import ChartSource, read_chart_for
from pipeline.questions.choosing import Source, choose_bet, in_bets, read_double_up
from pipeline.questions.options import Amount, question, whole
from pipeline.questions.play.machine import Machine
from pipeline.questions.play.observed import ObservedHand, ObservedSessions
from pipeline.questions.risk.result import Amounts
from pipeline.questions.risk.simulator import Simulator
from pipeline.questions.sections import variance_unit
from pipeline.results import WITH_MONEY, Listing, Number, Row, plain
from pipeline.runtime.arrays import Floats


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

    def layout(self) -> Blocks:
        def row(name: str, *figures: Number | None) -> dict[str, str]:
            texts = ["-" if figure is None else f"{float(figure):.6%}" for figure in figures]
            return dict(zip(("", "Observed", "Exact", "Standard error"), [name, *texts], strict=True))

        ends = self.sessions
        rows = [row("Return", self.rtp, self.expected_rtp, self.standard_error)]
        if self.net_rtp is not None:
            rows.append(row("Net return", self.net_rtp, self.expected_net_rtp, self.net_standard_error))
        rows += [
            row(hand.hand, hand.probability, hand.expected_probability, hand.standard_error) for hand in self.hands
        ]
        if ends.count > 1:
            rows.append(row("Sessions ahead", ends.ahead, None, ends.ahead_standard_error))
            rows.append(row("Sessions ruined", ends.ruined, ends.expected_ruined, ends.ruined_standard_error))
            rows.append(row("Sessions reached goal", ends.reached_goal, None, ends.reached_goal_standard_error))
        yield Heading(f"{self.title}: {self.deals:,} random deals, seed {self.seed}")
        yield Table(rows)
        yield Fact("Observed variance", f"{self.variance:,.4f}", variance_unit(self.paid_coins, self.plays))
        if self.expected_variance:
            yield Fact("Exact variance", f"{float(self.expected_variance):,.4f}")
        if ends.count == 1 and (ends.ruined or ends.reached_goal):
            yield Fact("Ended early", "ruined" if ends.ruined else "at the goal")


@question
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
    rng = random.Random(seed)
    caps = read_double_up(bet, 0, None, max_doubles, double_cap)
    machine = Machine(bet, credits, rng, hard, caps)
    machine.cabinet.rank(machine.cabinet.deal(random.Random(0))[0])  # The wait for its tables comes before play.
    return machine


MAX_PATH_HANDS = 1_000_000
MAX_PATHS = 100
_POINTS = 250


@dataclass(frozen=True)
class SessionPath:
    is_ruined: bool
    deals: tuple[int, ...]  # Evenly spaced, from 0 to the last one played.
    results: tuple[float, ...]  # After each of those, in bets, counting taxes, tips and cash back.


@dataclass(frozen=True, repr=False)
class SessionPaths(Listing[SessionPath]):
    played: Bet

    def layout(self) -> Blocks:
        amounts, ruined, traces = Amounts(self.played), sum(path.is_ruined for path in self), []
        for path in self:
            ending = ("Ahead", GREEN) if path.results[-1] > 0 else ("Behind", COLOURS[-1])
            name, colour = ("Ruined", RED) if path.is_ruined else ending
            traces.append(
                {
                    "meta": legend_key(name, colour, "━"),
                    "x": path.deals,
                    "y": [round(amounts.scale * result, 2) for result in path.results],
                    "mode": "lines",
                    "line": {"color": colour, "width": 1.2},
                    "opacity": 0.8,
                    "hovertemplate": "%{y:+,.2f} after %{x:,} deals<extra></extra>",
                }
            )
        figure = plot_of(
            traces, axis("Deals", ",~r"), axis(f"Result ({amounts.unit})", ",~r"), shapes=[dashed_line("y", 0)]
        )
        yield Plot(figure, "The running result of each session", "paths")
        yield Note(f"Sampled with random cards. {ruined or 'None'} of these {len(self)} ran out of money.")

    def blocks(self) -> Blocks:
        """What it assumes is with the risk beside it."""
        return self.layout()


@question
def simulate_sessions(
    paytable: Source,
    *,
    hands: int,
    sessions: int = 20,
    bankroll: Amount | None = None,
    chart: ChartSource | None = None,
    seed: int = 0,
    **options: Any,
) -> SessionPaths:
    """The running result of each session, where `simulate` gives only totals.

    `hands`, `sessions`, `bankroll`, `chart`, `seed` and the other options are as they are there.
    """
    bet = choose_bet(paytable, **options)
    simulator = Simulator(
        bet=bet,
        chart=None if chart is None else read_chart_for(bet, chart),
        hands=whole(hands, "hands", 1, MAX_PATH_HANDS),
        sessions=whole(sessions, "sessions", 1, MAX_PATHS),
        bankroll=in_bets(bankroll, "the bankroll", bet),
        seed=seed,
    )
    paths = map(simulator.path, range(simulator.sessions))
    return SessionPaths(tuple(_thinned(path, simulator.hands) for path in paths), bet)


def _thinned(results: Floats, hands: int) -> SessionPath:
    deals = np.unique(np.linspace(0, len(results) - 1, _POINTS).round().astype(int))
    return SessionPath(len(results) <= hands, tuple(deals.tolist()), tuple(results[deals].tolist()))
