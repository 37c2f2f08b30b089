"""One paytable's return, variance and hit frequencies."""

from __future__ import annotations

import math
from dataclasses import KW_ONLY, dataclass, field, replace
from fractions import Fraction
from functools import cached_property
from typing import TYPE_CHECKING, Any

from pipeline import notices
from pipeline.blocks import Blocks, Fact, Heading, Table
from pipeline.engine.doubts import doubts
from pipeline.engine.figures import GAMES, VOLATILITY_CONFIDENCE, Figures, HandFrequency, PayDistribution
from pipeline.engine.ties import TIE_RULE
from pipeline.errors import InputError
from pipeline.games.registry import every_bet, place_bet, solve
from pipeline.games.variant import Bet
from pipeline.notices import counted
from pipeline.paytable.amounts import MAX_PAY, exact_or_none, format_percent
from pipeline.paytable.model import Line, Paytable
from pipeline.questions import sections
from pipeline.questions.arguments import State, state_text, with_notices
from pipeline.questions.bet_results import MoneyResult, gross_and_net, money_facts, money_fields
from pipeline.questions.choosing import ALL_BETS, LARGEST_BET, Source, choose_bet
from pipeline.questions.risk.totals import Deals, PaidGames, Total
from pipeline.results import NOT_A_KEY, Listing, Number, Row, plain

if TYPE_CHECKING:
    pass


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

    hands: tuple[HandFrequency, ...]
    paytable: Paytable = field(metadata=NOT_A_KEY)
    coins: int
    covariance: Number | None
    unpayable: tuple[str, ...] = field(metadata=NOT_A_KEY)  # The lines that no hand is ever paid by.
    _: KW_ONLY
    plays: int = 1
    solved: Figures | None = field(default=None, compare=False, metadata=NOT_A_KEY)  # If not, `hands` has it all.
    bet: Bet = field(compare=False, metadata=NOT_A_KEY)
    smaller_bets: tuple[Analysis, ...] = field(default=(), metadata=NOT_A_KEY)

    derived = (
        *("paytable_id", "name", "game", "paytable_hash", "is_max_bet", "rtp", "rtp_exact", "rtp_error", "house_edge"),
        *("hit_frequency", "variance", "single_play_variance", "long_run_variance", "standard_deviation"),
        *("volatility_index", "confidence_bands", "total_combinations", "return_by_hand", "tie_rule"),
        *("stake", "mean_pay_by_hand"),
    )
    headline = ("paytable_id", "coins", "rtp", "variance", "hit_frequency")
    tie_rule = TIE_RULE

    @cached_property
    def figures(self) -> Figures:
        return self.solved or Figures.exact(PayDistribution(self.hands), Fraction(self.covariance or 0))

    @property
    def paytable_id(self) -> str:
        return self.paytable.id

    @property
    def name(self) -> str:
        return self.paytable.name

    @property
    def game(self) -> str:
        return self.paytable.game_id

    @property
    def paytable_hash(self) -> str:
        return self.paytable.hash

    @property
    def is_max_bet(self) -> bool:
        return self.bet.is_largest

    @property
    def paid_coins(self) -> int:
        return self.bet.paid_coins

    @property
    def rtp(self) -> Number:
        return self.figures.rtp

    @property
    def rtp_exact(self) -> str | None:
        return exact_or_none(self.rtp)

    @property
    def rtp_error(self) -> float:
        return self.figures.rtp_error

    @property
    def ev(self) -> Number:
        return self.figures.ev

    @property
    def house_edge(self) -> Number:
        return 1 - self.rtp

    @property
    def hit_frequency(self) -> Number:
        return self.figures.hit_frequency

    @property
    def total_combinations(self) -> int | None:
        return self.figures.total_combinations

    @property
    def return_by_hand(self) -> dict[str, Number]:
        return self.figures.return_by_hand

    @property
    def stake(self) -> Number:
        """On each hand, on average, in the bets that wins are paid on."""
        return self.figures.stake

    @property
    def mean_pay_by_hand(self) -> dict[str, Number]:
        return self.figures.mean_pay_by_hand

    @property
    def variance(self) -> Number | None:
        return self.variance_at(self.plays)

    @property
    def single_play_variance(self) -> Number | None:
        return None if self.covariance is None and self.plays > 1 else self.variance_at(1)

    @property
    def long_run_variance(self) -> Number | None:
        return self.figures.long_run_variance_at(self.plays)

    @property
    def standard_deviation(self) -> float | None:
        return None if self.variance is None else math.sqrt(self.variance)

    @property
    def volatility_index(self) -> float | None:
        return self.figures.volatility_index_at(self.plays)

    @cached_property
    def confidence_bands(self) -> tuple[ConfidenceBand, ...]:
        bet = self.bet
        try:
            wager = PaidGames.of(solve(bet).chain())
        except InputError:  # Only the mean of some amount is known.
            wager = None

        def band(games: int) -> tuple[float, float] | tuple[None, None]:
            staked = games * self.figures.deals_per_game * self.figures.stake * bet.plays * bet.paid_coins
            total = wager and Total.of([Deals(wager, games)])
            return total.return_range(staked, VOLATILITY_CONFIDENCE) if total else (None, None)

        return tuple(ConfidenceBand(games, VOLATILITY_CONFIDENCE, *band(games)) for games in GAMES)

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
        return [
            {"coins": each.coins, **plain(hand), **{key: plain(getattr(each.feature, key, None)) for key in beside}}
            | (
                {"mean_pay": plain(each.mean_pay_by_hand[hand.hand_id]), "stake": plain(each.stake)}
                if self.figures.line_wins
                else {}
            )
            for each in self.by_coins
            for hand in each.hands
        ]

    def layout(self) -> Blocks:
        yield Heading(f"{self.title} ({self.paytable.deck.describe()})")
        yield from sections.main_figures(self.figures, self.paid_coins, self.plays)
        yield sections.volatility_fact(self.volatility_index)
        if self.covariance is not None and self.plays > 1:
            yield Fact("Covariance", f"{float(self.covariance):,.6f}", "between two hands of one deal")
        yield from money_facts(self, self.paytable.money)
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


@with_notices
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
    *smaller, top = map(analyze_bet, [*(every_bet(bet.paytable, bet.plays)[:-1] if coins == ALL_BETS else []), bet])
    notices.assume(*(sentence for each in smaller for sentence in each.assumes))
    for doubt in doubts(bet.paytable, top.figures, bet.is_largest):
        notices.warn(doubt)
    return replace(top, smaller_bets=tuple(smaller))


def analyze_bet(bet: Bet) -> Analysis:
    gross, net = gross_and_net(bet)
    return Analysis(
        *(gross.hands, bet.paytable, bet.coins, gross.covariance, gross.unpayable),
        plays=bet.plays,
        solved=gross,
        bet=bet,
        title=bet.title,
        assumes=bet.assumes,
        feature=gross.details,
        **money_fields(bet, gross, net),
    )


@dataclass(frozen=True)
class LineWorth:
    hand_id: str
    hand: str
    rtp_change: Number


@with_notices
def value_lines(paytable: Source, **options: Any) -> Listing[LineWorth]:
    """Raise each line in turn by one for each coin bet, as from 8/5 to 9/5, and solve again with play adjusted.

    A line at the largest pay allowed is left out. `load_paytable` lists the options.
    """
    bet = choose_bet(paytable, **options)
    rtp = solve(bet).figures.rtp
    return Listing(
        tuple(
            LineWorth(line.pattern.hand_id, line.pattern.name, solve(_raised(bet, line)).figures.rtp - rtp)
            for line in counted(bet.paytable.lines, "lines")
            if max(line.pays) + 1 <= MAX_PAY
        )
    )


def _raised(bet: Bet, line: Line) -> Bet:
    raised = replace(line, pays=tuple(pay + 1 for pay in line.pays))
    lines = tuple(raised if each is line else each for each in bet.paytable.lines)
    return place_bet(replace(bet.paytable, lines=lines), bet.coins, bet.plays)
