"""Play with random cards: a simulation, and a machine to practise on."""

import random
from dataclasses import dataclass
from typing import Any

import numpy as np

from pipeline.blocks import Blocks, Note, Plot
from pipeline.games.variant import MAX_PLAYS, Bet
from pipeline.pages.plots import COLOURS, GREEN, RED, axis, dashed_line, legend_key, plot_of
from pipeline.questions.chart.question import ChartSource, read_chart_for
from pipeline.questions.choosing import Source, choose_bet, choose_doubled_bet, in_bets
from pipeline.questions.options import Amount, question, whole
from pipeline.questions.risk.result import Amounts
from pipeline.questions.risk.simulator import Simulator
from pipeline.results import Listing
from pipeline.runtime.arrays import Floats

from .machine import Machine


@question
def train(
    paytable: Source,
    *,
    credits: int = 1000,
    hard: bool = False,
    seed: int | None = None,
    **options: Any,
) -> Machine:
    """A machine whose buttons are methods. After each draw, its `verdict` says what the hold cost.

    While it has an `offer`, press `take` or `decline`. Its `answer` then says what that cost.

    credits                    the play money to start with
    hard                       deal hands whose two best holds are close
    seed                       the same one gives the same cards
    max_doubles, double_cap    the machine's limits on doubles, and on a doubled win

    `load_paytable` lists the other options.
    """
    bet, caps = choose_doubled_bet(paytable, options)
    Machine(bet, MAX_PLAYS * bet.coins, random.Random(0)).deal_or_draw()  # The wait for tables comes before play.
    return Machine(bet, credits, random.Random(seed), hard, caps)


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
    hands, sessions = whole(hands, "hands", 1, MAX_PATH_HANDS), whole(sessions, "sessions", 1, MAX_PATHS)
    bet = choose_bet(paytable, **options)
    followed, funds = None if chart is None else read_chart_for(bet, chart), in_bets(bankroll, "bankroll", bet)
    simulator = Simulator(bet, followed, hands=hands, sessions=sessions, bankroll=funds, seed=seed)
    paths = map(simulator.path, range(simulator.sessions))
    return SessionPaths(tuple(_thinned(path, simulator.hands) for path in paths), bet)


def _thinned(results: Floats, hands: int) -> SessionPath:
    deals = np.unique(np.linspace(0, len(results) - 1, _POINTS).round().astype(int))
    return SessionPath(len(results) <= hands, tuple(deals.tolist()), tuple(results[deals].tolist()))
