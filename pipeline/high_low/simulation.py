"""Seeded games with real cards: how policies fare, and how far the opponent model is from the truth."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from pipeline.arrays import Ints
from pipeline.cards.dealing import spread_holds
from pipeline.high_low.draws import DrawStrategy, load_strategy
from pipeline.high_low.game import Lookups, play_games, play_showdowns
from pipeline.high_low.rules import DECK, Policy, Rules
from pipeline.high_low.tables import load_hands


@dataclass(frozen=True)
class SeatResult:
    policy: Policy
    chips_per_game: float
    standard_error: float
    chips: int
    folds: int
    bets_and_raises: int


@dataclass(frozen=True)
class ModelError:
    """The pot share with real cards, less the model's."""

    games: int
    error: float
    standard_error: float


def simulate(policies: Sequence[Policy], rules: Rules, games: int, seed: int) -> list[SeatResult]:
    strategy = load_strategy(rules, len(policies))
    holds = [strategy.holds, *([load_hands(rules).naive_holds()] if Policy.NAIVE in policies else [])]
    draw_policies = np.array([policy == Policy.NAIVE for policy in policies], np.int64)
    bets_by_share = np.array([policy == Policy.SHARE for policy in policies])
    tallies = play_games(_lookups(strategy, holds), draw_policies, bets_by_share, games, np.random.default_rng(seed))
    return [
        SeatResult(policy, *_mean_and_error(games, chips, squares), chips, folds, raises)
        for policy, (chips, squares, folds, raises) in zip(policies, tallies.tolist(), strict=True)
    ]


def model_errors(strategy: DrawStrategy, groups: Ints, games: int, seed: int = 0) -> list[ModelError]:
    """For each group of deals, given as a number for each class."""
    return _errors(strategy, 0, 0, groups, games, seed)


def model_error_of(strategy: DrawStrategy, deal: Sequence[int], best_hold: Sequence[int], games: int) -> ModelError:
    dealt, held = (sum(1 << card for card in cards) for cards in (deal, best_hold))
    return _errors(strategy, dealt, held, np.zeros(len(strategy.holds), np.int64), games, 0)[0]


def _errors(strategy: DrawStrategy, deal: int, hold: int, groups: Ints, games: int, seed: int) -> list[ModelError]:
    lookups, rng = _lookups(strategy, [strategy.holds]), np.random.default_rng(seed)
    sums = play_showdowns(lookups, strategy.players, deal, hold, groups, games, rng)
    return [ModelError(int(count), *_mean_and_error(count, total, squares)) for count, total, squares in sums.tolist()]


def _lookups(strategy: DrawStrategy, holds: Sequence[Ints]) -> Lookups:
    hands, spread = load_hands(strategy.rules), np.array([spread_holds(DECK, each) for each in holds])
    return Lookups(hands.class_of_hand, spread, hands.highs, hands.lows, strategy.shares, strategy.final_shares)


def _mean_and_error(count: float, total: float, squares: float) -> tuple[float, float]:
    mean = total / count
    return mean, math.sqrt(max(squares / count - mean**2, 0) / (count - 1))
