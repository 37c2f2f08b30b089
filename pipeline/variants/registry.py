"""Every variant, and the bets that a paytable offers."""

from typing import cast

from pipeline.errors import InputError, quoted, suggestion
from pipeline.paytable.model import Paytable
from pipeline.variants.ordinary.variant import ORDINARY, Ordinary
from pipeline.variants.split_card.variant import SplitCard
from pipeline.variants.ultimate_x.variant import UltimateX
from pipeline.variants.variant import NO_FEATURE, Bet, Variant

FEATURES: tuple[type[Variant], ...] = (
    UltimateX,
    SplitCard,
)  # fmt: skip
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
    """By default the largest. Fewer coins than a feature takes play the ordinary game."""
    return variant_of(paytable).bet(paytable, coins, plays) or ORDINARY.bet(paytable.with_feature(None), coins, plays)


def every_bet(paytable: Paytable, plays: int | None = None) -> list[Bet]:
    """Smallest first."""
    top = place_bet(paytable, None, plays)
    return [*(ORDINARY.bet(paytable.with_feature(None), n, top.plays) for n in paytable.coins if n < top.coins), top]
