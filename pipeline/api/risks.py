"""Variance, results, ruin and bankroll."""

from dataclasses import dataclass, field, replace
from fractions import Fraction
from typing import Any

from pipeline import notices
from pipeline.api.arguments import Amount, not_both, whole_or_none, with_notices
from pipeline.api.bet_results import MoneyResult, gross_and_net, money_fields
from pipeline.api.charting import ChartSource, read_chart_for
from pipeline.api.choosing import Source, choose_bet, in_bets, read_double_up
from pipeline.engine.figures import Figures
from pipeline.errors import InputError
from pipeline.paytable.amounts import format_percent, parse_rate
from pipeline.paytable.double_up import MOST_DOUBLES, NO_DOUBLE_UP
from pipeline.paytable.money import parse_amount
from pipeline.play.prospects import prospects_of
from pipeline.results import NOT_A_KEY, Number, Row
from pipeline.risk import assess, cycles, session
from pipeline.risk.promotions import HandPays, Rebate, assess_rebate, count_hand_pays
from pipeline.risk.prospects import IndependentDeals, Prospects
from pipeline.risk.wager import Play
from pipeline.spelling import command, option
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
    long_run_variance: Number  # Without doubling.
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
    rebate: Rebate | None
    hand_pays: HandPays | None
    sessions_sampled: int | None  # None if the figures are computed. Otherwise their errors are three standard errors.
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
    chart: ChartSource | None = None,
    rebate: Amount | None = None,
    hand_pay: Amount | None = None,
    double_up: int = 0,
    double_up_to: Amount | None = None,
    max_doubles: int = MOST_DOUBLES,
    double_cap: Amount | None = None,
    **options: Any,
) -> Risk:
    """The risk of playing so many `hands` (deals), until a line hits, or for life.

    Ruin is being unable to cover the next deal. `bankroll` is in bets, or money such as "$500". `ruin` is the chance
    to find the bankroll for, by default 1%. Play is perfect, or by a `chart`. `rebate` is the share of a session's loss
    that comes back. `hand_pay` is the amount of money from which a win is paid by hand.

    `load_paytable` lists the other options.
    """
    hands = whole_or_none(hands, "hands", 1, MAX_HANDS)
    not_both(hands=hands, until_hit=until_hit)
    bet = choose_bet(paytable, **options)
    doubling = read_double_up(bet, double_up, double_up_to, max_doubles, double_cap)
    funds, allowed = in_bets(bankroll, "the bankroll", bet), _read_ruin(ruin)
    awaited = bet.paid_from.line(until_hit) if until_hit else None
    line = bet.paid_from.lines.index(awaited) if awaited else 0

    share = None if rebate is None else parse_rate(rebate, "the rebate")
    threshold = _read_hand_pay(hand_pay, bet)
    followed = None if chart is None else read_chart_for(bet, chart)

    gross, net = gross_and_net(bet, followed.play[1] if followed else None)
    prospects = prospects_of(bet.net, hands, followed, doubling)

    def play_for(name: str, prospects: Prospects = prospects) -> Play:
        """These need deals that are independent, with odds that can be listed."""
        if not isinstance(prospects, IndependentDeals):
            raise bet.variant.refusal(f"{option(name)} in {command('risk')}")
        return prospects.play

    chased = IndependentDeals(play_for("until-hit").until_hit(line)) if awaited else prospects
    edge = (net.rtp + bet.paytable.cashback - 1) * net.stake * bet.plays
    promotion = None if share is None else assess_rebate(play_for("rebate"), float(edge), share, hands, funds)
    hand_pays = None
    if threshold is not None:
        on_the_glass = [*bet.paid_from.face_pays(bet.paid_coins), Fraction(0)]
        hand_pays = count_hand_pays(
            replace(play_for("hand-pay"), pays=on_the_glass, double_up=NO_DOUBLE_UP), threshold, hands
        )
    if hands:
        exposure = _over_hands(prospects, hands, funds, allowed, is_asked=funds is not None or ruin is not None)
    else:
        exposure = chased.without_end(funds, allowed)
    money, variance, kelly = money_fields(bet, gross, net), gross.variance_at(bet.plays), None
    if doubling.doubles:
        variance = cycles.doubled_variance(play_for("double-up", prospects_of(bet, hands, followed, doubling)))
        money |= {"net_variance": cycles.doubled_variance(play_for("double-up"))} if money else {}
    if isinstance(prospects, IndependentDeals) and not hands:
        kelly = cycles.kelly(net, prospects.play.wagers(on_grid=False)[0])
    plays = [bet.plays] if gross.covariance is None else range(1, MAX_PLAYS + 1)
    returns = {
        each.coins: gross.rtp if each.coins == bet.coins else each.solve().figures.rtp
        for each in every_bet(bet.paytable)
        if not followed or each.coins == bet.coins
    }
    return Risk(
        paytable_id=bet.paytable.id,
        coins=bet.coins,
        plays=bet.plays,
        hands=hands,
        bankroll=funds,
        rtp=gross.rtp,
        variance=variance,
        long_run_variance=gross.long_run_variance_at(bet.plays),
        single_play_variance=gross.variance if 1 in plays else None,
        covariance=gross.covariance,
        ruin=allowed,
        **vars(exposure),
        kelly_bankroll=kelly,
        results=prospects.results(hands) if hands else None,
        until_hit=cycles.chase(net, play_for("until-hit"), line, awaited.pattern) if awaited else None,
        rebate=promotion,
        hand_pays=hand_pays,
        sessions_sampled=prospects.sessions_sampled(hands),
        royal=cycles.royal(net, bet.paytable.cashback),
        variance_by_plays=tuple(PlaysVariance(n, gross.variance_at(n)) for n in plays),
        by_coins=tuple(BetReturn(coins, rtp, returns[max(returns)] - rtp) for coins, rtp in returns.items()),
        bet=bet,
        gross=gross,
        doubles=doubling.doubles,
        title=bet.title + ", by a chart" * bool(followed),
        feature=gross.details,
        **money,
    )


def _read_ruin(ruin: Amount | None) -> Fraction:
    allowed = USUAL_RUIN if ruin is None else parse_rate(ruin, "the chance of ruin")
    if not SMALLEST_RUIN <= allowed < 1:
        raise InputError(f"{option('ruin')} must be at least {format_percent(SMALLEST_RUIN, 4)} and below 100%.")
    return allowed


def _read_hand_pay(amount: Amount | None, bet: Bet) -> Fraction | None:
    """In bets. Like a tax's threshold, it is money with or without its symbol."""
    if amount is None:
        return None
    if not (bet.paytable.money and (coin := bet.paytable.money.denomination)):
        raise InputError(f"a hand pay is money, so it needs the value of a coin. Add {option('denomination', 0.25)}.")
    if not (threshold := parse_amount(amount, "the hand pay")):
        raise InputError("the hand pay must be above zero.")
    return threshold / coin / bet.paid_coins


def _over_hands(
    prospects: Prospects, hands: int, bankroll: Fraction | None, ruin: Fraction, is_asked: bool
) -> assess.Exposure:
    if is_asked or prospects.ruin_work(hands) < _MOST_WORK_UNASKED:
        return prospects.over_hands(hands, bankroll, ruin)
    notices.tell(
        f"Ruin over so many hands takes a while, so it is left out. Add {option('ruin')} or {option('bankroll')}."
    )
    return assess.Exposure()
