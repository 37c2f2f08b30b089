"""Variance, results, ruin and bankroll."""

from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any

from pipeline import notices
from pipeline.api.arguments import Amount, not_both, whole_or_none, with_notices
from pipeline.api.bet_results import MoneyResult, gross_and_net, money_fields
from pipeline.api.choosing import Source, choose_bet, in_bets, read_double_up
from pipeline.engine.figures import Figures
from pipeline.errors import InputError
from pipeline.paytable.amounts import format_percent, parse_rate
from pipeline.paytable.double_up import MOST_DOUBLES
from pipeline.results import NOT_A_KEY, Number, Row
from pipeline.risk import assess, cycles, session
from pipeline.risk.wager import Play, Wager
from pipeline.spelling import option
from pipeline.variants.registry import every_bet
from pipeline.variants.variant import MAX_PLAYS, Bet

MAX_HANDS = 100_000_000
USUAL_RUIN = Fraction(1, 100)
SMALLEST_RUIN = Fraction(1, 10**6)
_MOST_WORK_UNASKED = 1.2e10  # Multiplications.
_ANSWER = ("rtp", "hands", "bankroll", "ruin_probability", "ruin", "bankroll_needed", "kelly_bankroll")


@dataclass(frozen=True)
class PlaysVariance:
    plays: int
    variance: Number


@dataclass(frozen=True)
class BetReturn:
    coins: int
    rtp: Number
    cost: Number  # How far it is below the largest bet's.


@dataclass(frozen=True, repr=False)
class Risk(MoneyResult):
    """Amounts are in bets: the coins that one hand's win is paid on."""

    paytable_id: str
    coins: int
    plays: int
    hands: int | None
    bankroll: Fraction | None
    rtp: Number
    variance: Number  # With any doubling.
    single_play_variance: Number | None
    covariance: Number | None
    ruin: Fraction  # The chance that `bankroll_needed` is for.
    ruin_probability: float | None
    ruin_error: float | None
    bankroll_needed: float | None  # None if none is enough.
    ruin_by_bankroll: tuple[assess.RuinPoint, ...]
    kelly_bankroll: float | None
    results: session.Results | None
    until_hit: cycles.Chase | None
    royal: cycles.RoyalCycle | None
    variance_by_plays: tuple[PlaysVariance, ...]  # Without doubling.
    by_coins: tuple[BetReturn, ...]
    bet: Bet = field(metadata=NOT_A_KEY)
    gross: Figures = field(metadata=NOT_A_KEY)  # Without doubling.
    doubles: int = field(metadata=NOT_A_KEY)

    headline = ("paytable_id", "rtp", "variance", "ruin_probability", "bankroll_needed")

    def rows(self) -> list[Row]:
        """The variance for each number of plays. The answer stands in the row of the plays asked about."""
        return [
            vars(each) | {key: getattr(self, key) if each.plays == self.plays else None for key in _ANSWER}
            for each in self.variance_by_plays
        ]


@with_notices
def assess_risk(
    paytable: Source,
    *,
    hands: int | None = None,
    until_hit: str | None = None,
    bankroll: Amount | None = None,
    ruin: Amount | None = None,
    double_up: int = 0,
    double_up_to: Amount | None = None,
    max_doubles: int = MOST_DOUBLES,
    double_cap: Amount | None = None,
    **options: Any,
) -> Risk:
    """The risk of playing so many `hands` (deals), until a line hits, or for life.

    Ruin is being unable to cover the next deal. `bankroll` is in bets, or money such as "$500". `ruin` is the chance
    to find the bankroll for, by default 1%. `load_paytable` lists the other options.
    """
    hands = whole_or_none(hands, "hands", 1, MAX_HANDS)
    not_both(hands=hands, until_hit=until_hit)
    bet = choose_bet(paytable, **options)
    doubling = read_double_up(bet, double_up, double_up_to, max_doubles, double_cap)
    funds, allowed = in_bets(bankroll, "the bankroll", bet), _read_ruin(ruin)
    awaited = bet.paid_from.line(until_hit) if until_hit else None
    line = bet.paid_from.lines.index(awaited) if awaited else 0

    play = Play.of(bet.net, doubling)
    (gross, net), wagers = gross_and_net(bet), play.wagers(on_grid=bool(hands))
    if hands:
        exposure = _over_hands(wagers, hands, funds, allowed, is_asked=funds is not None or ruin is not None)
    else:
        exposure = assess.without_end(play.until_hit(line).wagers(False) if awaited else wagers, funds, allowed)
    money = money_fields(bet, gross, net)
    if money:
        money["net_variance"] = cycles.variance(net, play)
    returns = {each.coins: (gross if each == bet else each.solve().figures).rtp for each in every_bet(bet.paytable)}
    return Risk(
        paytable_id=bet.paytable.id,
        coins=bet.coins,
        plays=bet.plays,
        hands=hands,
        bankroll=funds,
        rtp=gross.rtp,
        variance=cycles.variance(gross, Play.of(bet, doubling)),
        single_play_variance=gross.variance,
        covariance=gross.covariance,
        ruin=allowed,
        **vars(exposure),
        kelly_bankroll=None if hands else cycles.kelly(net, wagers[0]),
        results=session.results(wagers, hands) if hands else None,
        until_hit=cycles.chase(net, play, line, awaited.pattern) if awaited else None,
        royal=cycles.royal(net, bet.paytable.cashback),
        variance_by_plays=tuple(PlaysVariance(n, gross.variance_at(n)) for n in range(1, MAX_PLAYS + 1)),
        by_coins=tuple(BetReturn(coins, rtp, returns[max(returns)] - rtp) for coins, rtp in returns.items()),
        bet=bet,
        gross=gross,
        doubles=doubling.doubles,
        title=bet.title,
        feature=gross.details,
        **money,
    )


def _read_ruin(ruin: Amount | None) -> Fraction:
    allowed = USUAL_RUIN if ruin is None else parse_rate(ruin, "the chance of ruin")
    if not SMALLEST_RUIN <= allowed < 1:
        raise InputError(f"{option('ruin')} must be at least {format_percent(SMALLEST_RUIN, 4)} and below 100%.")
    return allowed


def _over_hands(
    wagers: list[Wager], hands: int, bankroll: Fraction | None, ruin: Fraction, is_asked: bool
) -> assess.Exposure:
    if is_asked or assess.ruin_work(wagers, hands) < _MOST_WORK_UNASKED:
        return assess.over_hands(wagers, hands, bankroll, ruin)
    notices.tell(
        f"Ruin over so many hands takes a while, so it is left out. Add {option('ruin')} or {option('bankroll')}."
    )
    return assess.Exposure()
