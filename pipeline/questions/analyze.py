"""One paytable's return, variance and hit frequencies."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from pipeline import notices
from pipeline.blocks import Blocks, Fact, Heading, Table
from pipeline.engine.figures import GAMES, VOLATILITY_CONFIDENCE, HandFrequency, doubts
from pipeline.engine.ties import TIE_RULE
from pipeline.errors import InputError
from pipeline.games.odds import Chain, Odds
from pipeline.games.registry import every_bet, solve
from pipeline.paytable.amounts import format_percent
from pipeline.paytable.model import Paytable
from pipeline.results import NOT_A_KEY, Number, Row, plain

from . import sections
from .bet_results import MoneyResult, gross_and_net, keys_of
from .choosing import ALL_BETS, LARGEST_BET, Source, choose_bet
from .options import State, question, state_text
from .risk.totals import Deals, PaidGames, Total


@dataclass(frozen=True)
class ConfidenceBand:
    """Where the return lies after so many paid games, by its true distribution. None where that is not known."""

    games: int
    confidence: float
    low: float | None
    high: float | None


@dataclass(frozen=True, repr=False)
class Analysis(MoneyResult):
    """Figures are Fractions where they are exact. Pays and variances are in bets of `paid_coins`."""

    paytable: Paytable = field(metadata=NOT_A_KEY)
    name: str
    game: str
    paytable_hash: str
    is_max_bet: bool
    paid_coins: int = field(metadata=NOT_A_KEY)
    rtp_exact: str | None
    rtp_error: float  # A proven bound, where the return is no fraction.
    ev: Number = field(metadata=NOT_A_KEY)
    house_edge: Number
    hit_frequency: Number
    standard_deviation: float | None
    volatility_index: float | None
    total_combinations: int | None
    stake: Number  # On each hand, on average, in the bets that wins are paid on.
    hands: tuple[HandFrequency, ...]
    return_by_hand: dict[str, Number]
    mean_pay_by_hand: dict[str, Number]
    unpayable: tuple[str, ...] = field(metadata=NOT_A_KEY)  # The lines that no hand is ever paid by.
    tie_rule: str = TIE_RULE
    smaller_bets: tuple[Analysis, ...] = field(default=(), metadata=NOT_A_KEY)

    derived = ("confidence_bands",)
    headline = ("paytable_id", "coins", "rtp", "variance", "hit_frequency")

    @cached_property
    def confidence_bands(self) -> tuple[ConfidenceBand, ...]:
        bet = self.bet
        try:
            wager = PaidGames.of(self._chain())
        except InputError:  # Only the mean of some amount is known.
            wager = None

        def band(games: int) -> tuple[float, float] | tuple[None, None]:
            staked = games * self.figures.deals_per_game * self.figures.stake * bet.plays * bet.paid_coins
            total = wager and Total.of([Deals(wager, games)])
            return total.return_range(staked, VOLATILITY_CONFIDENCE) if total else (None, None)

        return tuple(ConfidenceBand(games, VOLATILITY_CONFIDENCE, *band(games)) for games in GAMES)

    def _chain(self) -> Chain | None:
        """On one play of the ordinary game, the lines' chances say all, and it need not be solved again."""
        bet = self.bet
        if bet.plays > 1 or bet.paytable.feature:
            return solve(bet).chain()
        pays, chances = [hand.pay * bet.coins for hand in self.hands], [float(hand.probability) for hand in self.hands]
        return Chain.independent(bet.coins, Odds(pays, range(len(pays)), np.ones(1), np.array([chances]), 1))

    @property
    def by_coins(self) -> tuple[Analysis, ...]:
        """Each bet that was asked for, the smallest first."""
        return (*self.smaller_bets, replace(self, smaller_bets=())) if self.smaller_bets else (self,)

    def variance_at(self, plays: int) -> Number | None:
        """For each hand of a multi-play game. That of a whole deal is `plays` times this."""
        return self.figures.variance_at(plays)

    def to_dict(self) -> Any:
        documents = [MoneyResult.to_dict(each) for each in self.by_coins]
        return {**documents[-1], "by_coins": documents}

    def rows(self) -> list[Row]:
        beside = self.feature.beside_return if self.feature else ()
        rows = []
        for each in self.by_coins:
            for hand in each.hands:
                row = {"coins": each.coins, **vars(hand), **{key: getattr(each.feature, key, None) for key in beside}}
                if self.figures.line_wins:
                    row |= {"mean_pay": each.mean_pay_by_hand[hand.hand_id], "stake": each.stake}
                rows.append(plain(row))
        return rows

    def layout(self) -> Blocks:
        yield Heading(f"{self.title} ({self.paytable.deck.describe()})")
        yield from sections.main_figures(self.figures, self.paid_coins, self.plays)
        yield sections.volatility_fact(self.volatility_index)
        if self.covariance is not None and self.plays > 1:
            yield Fact("Covariance", f"{float(self.covariance):,.6f}", "between two hands of one deal")
        yield from self.money_facts()
        if (published := self.paytable.published) and self.is_max_bet:
            yield sections.published_fact(self.rtp, published)
        yield Fact("Paytable hash", self.paytable_hash)
        if bands := [each for each in self.confidence_bands if each.low is not None]:
            yield Heading(f"{bands[0].confidence:.0%} range of the return")
            yield Table([{"Games": f"{it.games:,}", "Low": f"{it.low:.2%}", "High": f"{it.high:.2%}"} for it in bands])
        if self.smaller_bets:
            yield Heading("By bet, each with its own best strategy")
            rows = [
                {
                    "Coins": str(bet.coins),
                    "Return": format_percent(bet.rtp),
                    "Variance, in squared bets": "-" if bet.variance is None else f"{float(bet.variance):,.6f}",
                    "Hit frequency": format_percent(bet.hit_frequency),
                }
                for bet in self.by_coins
            ]
            yield Table(rows)


@question
def analyze(
    paytable: Source, coins: int | str | None = None, *, plays: int | None = None, state: State = None, **options: Any
) -> Analysis:
    """The figures of the best play.

    coins    the bet; by default the largest. With "all", each bet has its figures
    plays    the hands that are drawn from each deal
    state    in a game with a memory, what a machine was left showing. `feature` then says what that is worth

    `load_paytable` lists the other options.

    >>> analyze("9/6 job").rtp
    Fraction(1653526326983, 1661102543100)
    """
    bet = choose_bet(paytable, LARGEST_BET if coins == ALL_BETS else coins, plays, **options)
    bet = bet.in_state(state_text(state))
    bets = [*every_bet(bet.paytable, bet.plays)[:-1], bet] if coins == ALL_BETS else [bet]
    *smaller, top = (Analysis.of(keys_of(each, *gross_and_net(each))) for each in bets)
    notices.assume(*(sentence for each in smaller for sentence in each.assumes))
    for doubt in doubts(bet.paytable, top.figures, bet.is_largest):
        notices.warn(doubt)
    return replace(top, smaller_bets=tuple(smaller))
