"""How long rare things take to come: a line, a hand pay, or the long run itself. Amounts are in bets."""

from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from pipeline.engine.figures import Figures
from pipeline.errors import InputError
from pipeline.games.odds import Chain
from pipeline.games.variant import Bet
from pipeline.games.wins import Wins
from pipeline.paytable.money import NO_DOUBLE_UP, DoubleUp
from pipeline.paytable.pattern import Pattern
from pipeline.results import Number


def edge(bet: Bet, net: Figures) -> Number:
    """A deal's mean result. `net` is after taxes and tips."""
    return (net.rtp + bet.paytable.cashback - 1) * net.stake * bet.plays


def n0(bet: Bet, net: Figures) -> float | None:
    """The number of deals at which the expected gain is one standard deviation. None for a losing game."""
    mean, variance = edge(bet, net), net.long_run_variance_at(bet.plays)
    return float(variance * bet.plays / mean**2) if mean > 0 and variance is not None else None


@dataclass(frozen=True)
class Chase:
    """Playing until a line hits."""

    hand_id: str
    hand: str
    cycle: float  # Deals, on average.
    expected_cost: float  # What is lost meanwhile, without that line's pay.
    expected_result: float


def chase(bet: Bet, net: Figures, missed: Chain, pattern: Pattern) -> Chase:
    """`missed` has the deals in which no hand makes the line. They must be independent."""
    if not next(hand.probability for hand in net.hands if hand.hand_id == pattern.hand_id):
        raise InputError(f"this play never makes {pattern.name}, so there is no end to wait for.")
    cycle = 1 / (1 - sum(float(step.odds.transform(np.zeros(1))[0]) for step in missed.steps))
    from_line, mean = net.return_by_hand[pattern.hand_id] * net.stake * bet.plays, edge(bet, net)
    return Chase(pattern.hand_id, pattern.name, cycle, cycle * float(from_line - mean), cycle * float(mean))


@dataclass(frozen=True)
class RoyalCycle:
    cycle: Number  # Hands, on average.
    rtp_between: Number


def royal(net: Figures, cashback: Fraction) -> RoyalCycle | None:
    hand = next((hand for hand in net.hands if hand.hand_id == "royal_flush" and hand.probability), None)
    if not hand:
        return None
    between = (net.rtp - net.return_by_hand[hand.hand_id]) / (1 - hand.probability)
    return RoyalCycle(1 / hand.probability, between + cashback)


@dataclass(frozen=True)
class HandPays:
    """Deals whose whole win is the threshold or more, after any doubling and before taxes and tips."""

    threshold: Fraction
    cycle: float | None  # Deals from one to the next, on average. None if there never is one.
    mean_pay: float | None
    # Over the session's hands.
    expected_count: float | None
    expected_sum: float | None
    chance_of_any: float | None


def hand_pays(
    chain: Chain, bet_coins: int, threshold: Fraction, hands: int | None = None, double_up: DoubleUp = NO_DOUBLE_UP
) -> HandPays:
    wins = Wins.of(chain, bet_coins).kept(None, double_up)
    is_large = wins.amounts >= float(threshold * bet_coins)
    paid = wins.amounts * is_large / bet_coins
    chance = wins.mean_of(is_large)
    cycle, mean_pay = (1 / chance, wins.mean_of(paid) / chance) if chance else (None, None)
    if not hands:
        return HandPays(threshold, cycle, mean_pay, None, None, None)
    none = float(chain.session_transform(wins.weighted(~is_large)[None], hands)[0])
    count, total = (wins.session_moments(values, hands)[0] for values in (is_large, paid))
    return HandPays(threshold, cycle, mean_pay, count, total, max(1 - none, 0) if chance else 0)
