"""A few simulated sessions, to see how they go."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from pipeline.api.arguments import Amount, whole, with_notices
from pipeline.api.charting import ChartSource, read_chart_for
from pipeline.api.choosing import Source, choose_bet, in_bets
from pipeline.paytable.double_up import NO_DOUBLE_UP
from pipeline.play.simulation import Simulator
from pipeline.results import Listing
from pipeline.runtime.arrays import Floats

MAX_PATH_HANDS = 1_000_000
MAX_PATHS = 100
_POINTS = 250


@dataclass(frozen=True)
class SessionPath:
    is_ruined: bool
    deals: tuple[int, ...]  # Evenly spaced, from 0 to the last one played.
    results: tuple[float, ...]  # After each of those, in bets, counting taxes, tips and cash back.


@with_notices
def simulate_sessions(
    paytable: Source,
    *,
    hands: int,
    sessions: int = 20,
    bankroll: Amount | None = None,
    chart: ChartSource | None = None,
    seed: int = 0,
    **options: Any,
) -> Listing[SessionPath]:
    """The running result of each session, where `simulate` gives only totals.

    `hands`, `sessions`, `bankroll`, `chart`, `seed` and the other options are as they are there.
    """
    bet = choose_bet(paytable, **options)
    simulator = Simulator(
        bet=bet,
        chart=None if chart is None else read_chart_for(bet, chart),
        double_up=NO_DOUBLE_UP,
        hands=whole(hands, "hands", 1, MAX_PATH_HANDS),
        sessions=whole(sessions, "sessions", 1, MAX_PATHS),
        bankroll=in_bets(bankroll, "the bankroll", bet),
        goal=None,
        seed=whole(seed, "seed", 0),
    )
    paths = map(simulator.path, range(simulator.sessions))
    return Listing(tuple(_thinned(path, simulator.hands) for path in paths))


def _thinned(results: Floats, hands: int) -> SessionPath:
    deals = np.unique(np.linspace(0, len(results) - 1, _POINTS).round().astype(int))
    return SessionPath(len(results) <= hands, tuple(deals.tolist()), tuple(results[deals].tolist()))
