"""Cycles, and other figures that players ask of a game. `net` is after taxes and tips."""

from dataclasses import dataclass
from fractions import Fraction

from pipeline.engine.figures import Figures
from pipeline.errors import InputError
from pipeline.paytable.pattern import Pattern
from pipeline.results import Number
from pipeline.risk.wager import Play, Wager


@dataclass(frozen=True)
class Chase:
    """Playing until a line hits. Amounts are in bets."""

    hand_id: str
    hand: str
    cycle: float  # Deals, on average.
    expected_cost: float  # What is lost meanwhile, without that line's pay.
    expected_result: float


def chase(net: Figures, play: Play, line: int, pattern: Pattern) -> Chase:
    hand = next(hand for hand in net.hands if hand.hand_id == pattern.hand_id)
    if not hand.probability:
        raise InputError(f"perfect play never makes {hand.hand}, so there is no end to wait for.")
    cycle = float(1 / (play.outcome_chances @ (1 - (1 - play.line_chances[:, line]) ** play.plays)))
    edge, hands = (net.rtp + play.cashback - 1) * net.stake, cycle * play.plays
    return Chase(hand.hand_id, hand.hand, cycle, hands * float(hand.probability * hand.pay - edge), hands * float(edge))


def doubled_variance(play: Play) -> float:
    """For each hand."""
    return play.wagers(on_grid=False)[0].variance / play.plays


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


def kelly(net: Figures, wager: Wager) -> float | None:
    if net.rtp + wager.cashback <= 1:
        return None
    from pipeline.risk.lifetime import kelly_bankroll

    return kelly_bankroll(wager)
