"""Variance, results, ruin and bankroll."""

from __future__ import annotations

from dataclasses import dataclass, field
from fractions import Fraction
from typing import TYPE_CHECKING, Any

from pipeline import notices
from pipeline.blocks import Blocks, Fact, Heading, Help, Note, Plot, plural
from pipeline.engine.figures import Figures
from pipeline.errors import InputError
from pipeline.games.odds import Chain
from pipeline.games.registry import every_bet, solve
from pipeline.games.variant import MAX_PLAYS, Bet
from pipeline.games.wins import kept_figures, net_figures
from pipeline.paytable.amounts import format_percent, format_rate, parse_rate
from pipeline.paytable.double_up import MOST_DOUBLES, NO_DOUBLE_UP, DoubleUp
from pipeline.paytable.money import parse_amount
from pipeline.questions.arguments import Amount, State, not_both, state_text, whole_or_none, with_notices
from pipeline.questions.bet_results import MoneyResult, money_facts, money_fields
from pipeline.questions.chart.chart import Chart
from pipeline.questions.chart.question import ChartSource, read_chart_for
from pipeline.questions.choosing import Source, choose_bet, in_bets, pay_settings, read_double_up
from pipeline.questions.risk import cycles
from pipeline.questions.risk.layout import (
    Amounts,
    hand_pay_blocks,
    rebate_blocks,
    results_blocks,
    ruin_by_bankroll,
    within,
)
from pipeline.questions.risk.model import ComputedRisk, Exposure, RiskModel, RuinPoint, TooLooseError
from pipeline.questions.risk.rebates import Rebate, assess_rebate
from pipeline.questions.risk.sampled import SampledRisk, risk_model
from pipeline.questions.risk.session import Results
from pipeline.questions.risk.walk import Walk
from pipeline.questions.sections import variance_facts
from pipeline.results import NOT_A_KEY, Number, Row
from pipeline.runtime.arrays import Ints
from pipeline.spelling import option

if TYPE_CHECKING:
    from pipeline.games.variant import Bet
    from pipeline.questions.risk.rebates import Rebate
    from pipeline.questions.risk.session import Results
    from pipeline.results import Number


MAX_HANDS = 100_000_000
USUAL_RUIN = Fraction(1, 100)
SMALLEST_RUIN = Fraction(1, 10**6)
_MOST_WORK_UNASKED = 1.2e10  # Multiplications.
_ANSWER = ("rtp", "hands", "bankroll", "ruin_probability", "ruin", "bankroll_needed", "kelly_bankroll")


@dataclass(frozen=True)
class PlaysVariance:
    plays: int
    variance: Number | None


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
    variance: Number | None  # With any doubling.
    long_run_variance: Number | None  # Without doubling.
    single_play_variance: Number | None
    covariance: Number | None
    ruin: Fraction  # The chance that `bankroll_needed` is for.
    ruin_probability: float | None
    ruin_error: float | None
    bankroll_needed: float | None  # None if none is enough.
    ruin_by_bankroll: tuple[RuinPoint, ...]
    kelly_bankroll: float | None
    n0: float | None  # The deals at which the expected gain is one standard deviation. None for a losing game.
    results: Results | None  # With every deal played, whatever the bankroll.
    results_within_bankroll: Results | None  # For a player who stops at ruin.
    until_hit: cycles.Chase | None
    until_meter_hits: Exposure | None  # For life with a meter: the same, if one stops when the first meter hits.
    rebate: Rebate | None
    hand_pays: cycles.HandPays | None
    sessions_sampled: int | None  # None if the figures are computed. Otherwise their errors are three standard errors.
    royal: cycles.RoyalCycle | None
    variance_by_plays: tuple[PlaysVariance, ...]  # Without doubling.
    by_coins: tuple[BetReturn, ...]
    bet: Bet = field(metadata=NOT_A_KEY)
    gross: Figures = field(metadata=NOT_A_KEY)  # Without doubling.
    doubles: int = field(metadata=NOT_A_KEY)

    derived = ("bankroll_amount", "bankroll_needed_amount", "kelly_bankroll_amount")
    headline = ("paytable_id", "rtp", "variance", "ruin_probability", "bankroll_needed")

    @property
    def bankroll_amount(self) -> Fraction | None:
        return self._as_money(self.bankroll)

    @property
    def bankroll_needed_amount(self) -> Fraction | None:
        return self._as_money(self.bankroll_needed)

    @property
    def kelly_bankroll_amount(self) -> Fraction | None:
        return self._as_money(self.kelly_bankroll)

    def _as_money(self, bets: Number | None) -> Fraction | None:
        """None where a coin has no value."""
        money = self.bet.paytable.money
        return money.amount(bets * self.bet.paid_coins) if money and bets is not None else None

    def rows(self) -> list[Row]:
        """The variance for each number of plays. The answer stands in the row of the plays asked about."""
        return [
            vars(each) | {key: getattr(self, key) if each.plays == self.plays else None for key in _ANSWER}
            for each in self.variance_by_plays
        ]

    def layout(self) -> Blocks:
        amounts = Amounts(self.bet)
        yield Heading(_horizon(self))
        yield from _answer(self, amounts)
        yield from _game(self)
        if self.sessions_sampled:
            yield Note(
                f"SAMPLED from {self.sessions_sampled:,} sessions. Each error is three standard errors.", "notice"
            )
        yield Help(
            f"A bet is {plural(self.bet.paid_coins, 'coin')}. Ruin is being unable to cover the next deal. "
            "Amounts count any taxes, tips and cash back."
        )
        if self.rebate:
            yield from rebate_blocks(self.rebate, amounts)
        if self.hand_pays:
            yield from hand_pay_blocks(self.hand_pays, amounts)
        if results := self.results_within_bankroll or self.results:
            yield Heading(
                "How a session ends, " + ("stopping at ruin" if self.bankroll else "with every deal played"), "half"
            )
            yield from results_blocks(results, amounts)
        if points := self.ruin_by_bankroll:
            yield Heading("Ruin, by bankroll", "half")
            figure = ruin_by_bankroll(points, self.bankroll, amounts.scale, amounts.unit)
            yield Plot(figure, "The chance of ruin for each bankroll", "ruin")
            if self.bankroll and self.bankroll <= points[-1].bankroll:
                yield Help("The dashed line is your bankroll.")


@with_notices
def assess_risk(
    paytable: Source,
    *,
    hands: int | None = None,
    state: State = None,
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
    """The risk of playing so many deals, until a line hits, or for life. Ruin is being unable to cover the next deal.

    hands, until_hit           the deals of a session; or the line whose hit ends it
    state                      where a game with a memory starts
    bankroll                   400, "400 bets" or "$500"
    ruin                       the chance of ruin to find the bankroll for; by default 1%
    chart                      a chart to play by, in place of perfect play
    rebate                     the share of a session's loss that comes back
    hand_pay                   the win, in money, from which one is paid by hand
    double_up, double_up_to    double each win so many times, if it is at most so many coins
    max_doubles, double_cap    the machine's limits on doubles, and on a doubled win

    `load_paytable` lists the other options.

    >>> round(assess_risk("9/6 job", hands=2000, bankroll=200).ruin_probability, 4)
    0.0527
    """
    hands = whole_or_none(hands, "hands", 1, MAX_HANDS)
    not_both(hands=hands, until_hit=until_hit)
    bet = choose_bet(paytable, **options).in_state(state_text(state))
    doubling = read_double_up(bet, double_up, double_up_to, max_doubles, double_cap)
    funds, allowed = in_bets(bankroll, "the bankroll", bet), _read_ruin(ruin)
    awaited = bet.paid_from.line(until_hit) if until_hit else None
    share = None if rebate is None else parse_rate(rebate, "the rebate")
    threshold = read_hand_pay(hand_pay, bet)
    followed = None if chart is None else read_chart_for(bet, chart)
    holds = followed.play[1] if followed else None

    model = risk_model(bet, hands, followed, doubling)
    gross, net = kept_figures(bet, holds, NO_DOUBLE_UP), net_figures(bet, holds, doubling)
    doubled, edge, chase = kept_figures(bet, holds, doubling), cycles.edge(bet, net), None
    if awaited:
        missed = _independent(model, bet, "until-hit").chain.without_line(bet.paid_from.lines.index(awaited))
        chase = cycles.chase(bet, net, missed, awaited.pattern)
        exposure = _until_hit(bet, missed, doubling).without_end(funds, allowed)
    elif hands:
        exposure = _over_hands(model, hands, funds, allowed, is_asked=funds is not None or ruin is not None)
    else:
        model, exposure = _for_life(bet, model, followed, doubling, funds, allowed)
    promotion = hand_pays = None
    if share is not None:
        promotion = assess_rebate(_independent(model, bet, "rebate"), float(edge), share, hands, funds)
    if threshold is not None:
        hand_pays = cycles.hand_pays(_chain(bet.net, holds), bet.paid_coins, threshold, hands, doubling)
    meter_chase = None
    if (meters := [hand for _, hand, _ in pay_settings("meter", options.get("meter"))]) and not awaited:
        notices.assume("A meter stands this high on every deal, as if one moved to another machine each time it hit.")
        if not hands and isinstance(model, ComputedRisk) and model.walk.chain.is_independent:
            missed = model.walk.chain.without_line(bet.paid_from.lines.index(bet.paid_from.line(meters[0])))
            meter_chase = _until_hit(bet, missed, doubling).without_end(funds, allowed)
    plays = [bet.plays] if gross.covariance is None else range(1, MAX_PLAYS + 1)
    bets = [each for each in every_bet(bet.paytable) if not followed or each.coins == bet.coins]
    returns = {each.coins: gross.rtp if each.coins == bet.coins else solve(each).figures.rtp for each in bets}
    notices.assume(*(sentence for each in bets for sentence in each.assumes))
    return Risk(
        paytable_id=bet.paytable.id,
        coins=bet.coins,
        plays=bet.plays,
        hands=hands,
        bankroll=funds,
        rtp=gross.rtp,
        variance=doubled.variance_at(bet.plays),
        long_run_variance=gross.long_run_variance_at(bet.plays),
        single_play_variance=gross.variance if 1 in plays else None,
        covariance=gross.covariance,
        ruin=allowed,
        **vars(exposure),
        kelly_bankroll=model.kelly_bankroll() if edge > 0 and not hands else None,
        n0=cycles.n0(bet, net),
        results=model.results(hands) if hands else None,
        until_hit=chase,
        until_meter_hits=meter_chase,
        rebate=promotion,
        hand_pays=hand_pays,
        sessions_sampled=model.sessions_sampled(hands),
        royal=cycles.royal(net, bet.paytable.cashback),
        variance_by_plays=tuple(PlaysVariance(n, gross.variance_at(n)) for n in plays),
        by_coins=tuple(BetReturn(coins, rtp, returns[max(returns)] - rtp) for coins, rtp in returns.items()),
        bet=bet,
        gross=gross,
        doubles=doubling.doubles,
        title=f"{bet.title}, by a chart" if followed else bet.title,
        feature=gross.details,
        **money_fields(bet, gross, net),
    )


def _for_life(
    bet: Bet, model: RiskModel, chart: Chart | None, doubling: DoubleUp, bankroll: Fraction | None, allowed: Fraction
) -> tuple[RiskModel, Exposure]:
    """With the model that gave it. A game with a memory is sampled if it cannot be computed closely enough."""
    try:
        return model, model.without_end(bankroll, allowed)
    except TooLooseError:
        if not isinstance(model, ComputedRisk) or model.walk.chain.is_independent or doubling.doubles:
            raise
    recurs = model.walk.wins.state_chances.min() > 1e-12  # Otherwise the decay may be that of the first deals.
    sampled = SampledRisk(bet.net, chart, model.formula.decay if recurs else None)
    return sampled, sampled.without_end(bankroll, allowed)


def _independent(model: RiskModel, bet: Bet, asked: str) -> Walk:
    if isinstance(model, ComputedRisk) and model.walk.chain.is_independent:
        return model.walk
    cause = "one deal bears on the next" if bet.variant.state_label else "the wins can only be sampled"
    raise InputError(f"{option(asked)} needs independent deals with known odds, and in {bet.variant.title} {cause}.")


def _until_hit(bet: Bet, missed: Chain, doubling: DoubleUp) -> RiskModel:
    return ComputedRisk(Walk.bracket(missed, bet.paid_coins, bet.paytable.money, doubling))


def _chain(bet: Bet, holds: Ints | None) -> Chain:
    if chain := solve(bet).chain(holds):
        return chain
    raise InputError(f"{option('hand-pay')} needs the odds of every win, and those of {bet.title} can only be sampled.")


def _read_ruin(ruin: Amount | None) -> Fraction:
    allowed = USUAL_RUIN if ruin is None else parse_rate(ruin, "the chance of ruin")
    if not SMALLEST_RUIN <= allowed < 1:
        raise InputError(f"{option('ruin')} must be at least {format_percent(SMALLEST_RUIN, 4)} and below 100%.")
    return allowed


def read_hand_pay(amount: Amount | None, bet: Bet) -> Fraction | None:
    """In bets. Like a tax's threshold, it is money with or without its symbol."""
    if amount is None:
        return None
    if not (bet.paytable.money and (coin := bet.paytable.money.denomination)):
        raise InputError(f"a hand pay is money, so it needs the value of a coin. Add {option('denomination', 0.25)}.")
    if not (threshold := parse_amount(amount, "the hand pay")):
        raise InputError("the hand pay must be above zero.")
    return threshold / coin / bet.paid_coins


def _over_hands(model: RiskModel, hands: int, bankroll: Fraction | None, ruin: Fraction, is_asked: bool) -> Exposure:
    if is_asked or model.ruin_work(hands) < _MOST_WORK_UNASKED:
        return model.over_hands(hands, bankroll, ruin)
    notices.tell(
        f"Ruin over so many hands takes a while, so it is left out. Add {option('ruin')} or {option('bankroll')}."
    )
    return Exposure()


def _horizon(found: Risk) -> str:
    game = found.title if found.plays == 1 else f"{found.title}, {found.plays} plays"
    if found.hands:
        return f"{game}: {plural(found.hands, 'deal')}"
    return f"{game}: until {found.until_hit.hand} hits" if found.until_hit else f"{game}: playing for life"


def _answer(found: Risk, amounts: Amounts) -> Blocks:
    if results := found.results_within_bankroll or found.results:
        yield amounts.fact("Expected result", results.mean, "mean", "+")
        yield Fact("Chance of being ahead", f"{results.chance_ahead:.4%}", within(results.error), "ahead")
    elif chase := found.until_hit:
        yield Fact("Cycle", f"{chase.cycle:,.1f} deals", "with its pay fixed", "cycle")
        yield amounts.fact("Expected cost before it", chase.expected_cost, "cost")
        yield amounts.fact("Expected result with it", chase.expected_result, "mean", "+")
    if until := found.until_meter_hits:
        if until.ruin_probability is not None:
            yield Fact("Ruin before the meter hits", f"{until.ruin_probability:.4%}", within(until.ruin_error), "meter")
        yield amounts.fact("Bankroll until the meter hits", until.bankroll_needed or 0, "meter-needed")
    if not (found.hands or found.bankroll_needed):
        yield Note("Ruin is certain: the game returns no more than 100%, so no bankroll is enough for life.")
        return
    if found.ruin_probability is not None and found.bankroll is not None:
        details = filter(None, [f"with {amounts.text(found.bankroll)}", within(found.ruin_error)])
        yield Fact("Chance of ruin", f"{found.ruin_probability:.4%}", "; ".join(details), "ruin")
    if found.bankroll_needed is not None:
        yield amounts.fact(f"Bankroll for {format_rate(found.ruin)} ruin", found.bankroll_needed, "needed")
    if found.kelly_bankroll:
        yield amounts.fact("Kelly bankroll", found.kelly_bankroll, "kelly")
    if found.n0:
        yield Fact("N0", f"{found.n0:,.0f} deals", "by then the expected gain is one standard deviation", "n0")


def _game(found: Risk) -> Blocks:
    yield Fact("Return", format_percent(found.rtp))
    yield from variance_facts(found.gross, found.bet.paid_coins, found.plays)
    if found.doubles and found.variance is not None:
        yield Fact("Variance with double up", f"{float(found.variance):,.6f}", "in the same unit")
    yield from money_facts(found, found.bet.paytable.money)
    if royal := found.royal:
        between = f"between royals the return is {format_percent(royal.rtp_between, 4)}"
        yield Fact("Royal cycle", f"{float(royal.cycle):,.1f} hands", between)
