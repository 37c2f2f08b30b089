"""Every variant, the bets that a paytable offers, and what solves each."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, cast

from pipeline.errors import InputError, quoted, suggestion
from pipeline.paytable.model import Paytable

from .bonus_streak.variant import BonusStreak
from .pick_em.variant import PickEm
from .rules.variant import GameOfRules
from .split_card.variant import SplitCard
from .ultimate_x.variant import UltimateX
from .variant import NO_FEATURE, ORDINARY, Bet, Ordinary, Variant

if TYPE_CHECKING:
    from .solution import Solution


FEATURES: tuple[type[Variant], ...] = (UltimateX, BonusStreak, GameOfRules, PickEm, SplitCard)
VARIANTS: tuple[type[Variant], ...] = (Ordinary, *FEATURES)


def feature_names() -> dict[str, type[Variant]]:
    return {name: feature for feature in FEATURES for name in feature.titles}


def find_feature(name: str) -> tuple[str, type[Variant]]:
    """By a name in any spelling: "Split Card", "split_card"."""
    features, plain = feature_names(), "".join(filter(str.isalnum, name.casefold()))
    for known, feature in features.items():
        if plain == known.replace("-", ""):
            return known, feature
    advice = suggestion(name.casefold(), features) or f" The features are {', '.join(features)} and {NO_FEATURE}."
    raise InputError(f"unknown feature {quoted(name)}.{advice}")


def variant_of(paytable: Paytable) -> Variant:
    return cast(Variant, paytable.feature or ORDINARY)


def place_bet(paytable: Paytable, coins: int | None = None, plays: int | None = None) -> Bet:
    """By default the largest. Fewer coins than a feature takes play the ordinary game, except in Pick'em."""
    variant = variant_of(paytable)
    if not (bet := variant.bet(paytable, coins, plays)):
        return replace(
            ORDINARY.bet(paytable.with_feature(None), coins, plays), left_by=variant.bet(paytable, None, plays)
        )
    if paytable.feature:
        variant.check_game(bet.paid_from.game)
    return bet


def every_bet(paytable: Paytable, plays: int | None = None) -> list[Bet]:
    """Smallest first."""
    top = place_bet(paytable, None, plays)
    return [*(place_bet(paytable, n, top.plays) for n in paytable.coins if n < top.coins), top]


def solve(bet: Bet) -> Solution:
    """This returns at once, as a solution does its work when it is asked for something.

    Solutions need NumPy and Numba, so each is imported only when its game is played.
    """
    match bet.variant:
        case GameOfRules():
            from .rules.solution import RulesSolution

            return RulesSolution(bet)
        case UltimateX():
            from .ultimate_x.solution import UltimateXSolution

            return UltimateXSolution(bet)
        case BonusStreak():
            from .bonus_streak.solution import BonusStreakSolution

            return BonusStreakSolution(bet)
        case PickEm():
            from .pick_em.solution import PickEmSolution

            return PickEmSolution(bet)
        case SplitCard():
            from .split_card.solution import SplitCardSolution

            return SplitCardSolution(bet)
    from .ordinary import OrdinarySolution, PlacesSolution

    return PlacesSolution(bet) if bet.paytable.game.has_places else OrdinarySolution(bet)


def with_rules_off(paytable: Paytable, is_off: Sequence[bool]) -> Paytable:
    """Without some of its file's rules, and without those that can then never fire, as they wait for a counter."""
    from .rules.model import Model
    from .rules.solver import survey

    game = cast(GameOfRules, paytable.feature)
    first = len(game.rules) - len(is_off)  # Those of a named machine come before the file's.
    game = game.without_rules([number for number, off in enumerate(is_off, first) if off])
    model = Model(place_bet(paytable.with_feature(game)))
    first = len(model.modes.rules)
    _, unfired = survey(model)
    return paytable.with_feature(game.without_rules([number - first for number in unfired]))
