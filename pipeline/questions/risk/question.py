"""Variance, results, ruin and bankroll.

A question has one of three horizons: so many deals, until a line hits, or for life. `assess_risk` picks a model, which
is computed where the game's chain allows and else sampled, and asks it for the `Exposure` over that horizon.
"""

from fractions import Fraction
from typing import Any

from pipeline import notices
from pipeline.errors import InputError, concerning
from pipeline.games.odds import Chain
from pipeline.games.registry import every_bet, solve
from pipeline.games.variant import MAX_PLAYS, Bet
from pipeline.games.wins import kept_figures, net_figures
from pipeline.paytable.model import Line
from pipeline.paytable.money import DoubleUp, parse_amount
from pipeline.questions.bet_results import keys_of
from pipeline.questions.chart.chart import Chart
from pipeline.questions.chart.question import ChartSource, read_chart_for
from pipeline.questions.choosing import Source, choose_doubled_bet, in_bets, pay_settings
from pipeline.questions.options import Amount, State, not_both, question, state_text, whole_or_none
from pipeline.spelling import command, option

from . import cycles
from .model import ComputedRisk, Exposure, TooLooseError
from .rebates import assess_rebate
from .result import BetReturn, PlaysVariance, Risk
from .sampled import SampledRisk, computed_risk
from .walk import Walk

MAX_HANDS = 100_000_000
USUAL_RUIN = Fraction(1, 100)

RiskModel = ComputedRisk | SampledRisk
_MOST_WORK_UNASKED = 1.2e10  # Multiplications.


@question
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
    bet, doubling = choose_doubled_bet(paytable, options)
    bet = bet.in_state(state_text(state))
    funds, allowed = in_bets(bankroll, "bankroll", bet), Fraction(ruin or USUAL_RUIN)
    awaited = bet.paid_from.line(until_hit) if until_hit else None
    threshold = read_hand_pay(hand_pay, bet)
    followed = None if chart is None else read_chart_for(bet, chart)
    holds, money = followed.play[1] if followed else None, bet.paytable.money

    computed = computed_risk(bet, hands, followed, doubling)
    if not computed and doubling.doubles:
        raise InputError(
            f"the risk of {bet.title} is sampled, and a sample misses the rare runs that {option('double-up')} "
            f"hangs on. Leave that out, or use {command('simulate')}."
        )
    model = computed or SampledRisk(bet.net, followed)
    walk = computed.walk if computed and computed.walk.chain.is_independent else None
    gross, net = kept_figures(bet, holds), net_figures(bet, holds, doubling)
    edge = cycles.edge(bet, net)

    def independent(asked: str) -> Walk:
        if not walk:
            cause = "one deal bears on the next" if bet.variant.memory else "the wins can only be sampled"
            raise InputError(
                f"{option(asked)} needs independent deals with known odds, and in {bet.variant.title} {cause}."
            )
        return walk

    def until(line: Line) -> tuple[Chain, Exposure]:
        """The deals that miss this line, and the risk of playing only until it hits."""
        missed = independent("until-hit").chain.without_line(bet.paid_from.lines.index(line))
        return missed, ComputedRisk(Walk.bracket(missed, bet.paid_coins, money, doubling)).without_end(funds, allowed)

    chase = hand_pays = until_meter_hits = None
    if awaited:
        missed, exposure = until(awaited)
        chase = cycles.chase(bet, net, missed, awaited.pattern)
    elif not hands:
        model, exposure = _for_life(bet, model, followed, doubling, funds, allowed)
    elif computed and funds is None and ruin is None and computed.ruin_work(hands) >= _MOST_WORK_UNASKED:
        exposure = Exposure()
        notices.tell(
            f"Ruin over so many hands takes a while, so it is left out. Add {option('ruin')} or {option('bankroll')}."
        )
    else:
        exposure = model.over_hands(hands, funds, allowed)
    if threshold is not None:
        if not (chain := solve(bet.net).chain(holds)):
            raise InputError(
                f"{option('hand-pay')} needs the odds of every win, and those of {bet.title} can only be sampled."
            )
        hand_pays = cycles.hand_pays(chain, bet.paid_coins, threshold, hands, doubling)
    if (meters := [hand for _, hand, _ in pay_settings("meter", options.get("meter"))]) and not awaited:
        notices.assume("A meter stands this high on every deal, as if one moved to another machine each time it hit.")
        if walk and not hands:
            _, until_meter_hits = until(bet.paid_from.line(meters[0]))

    bets = [each for each in every_bet(bet.paytable) if not followed or each.coins == bet.coins]
    returns = {each.coins: gross.rtp if each.coins == bet.coins else solve(each).figures.rtp for each in bets}
    notices.assume(*(sentence for each in bets for sentence in each.assumes))
    plays = [bet.plays] if gross.covariance is None else range(1, MAX_PLAYS + 1)
    kelly = computed.kelly_bankroll() if computed and edge > 0 and not hands else None
    bankrolls = {"bankroll": funds, "bankroll_needed": exposure.bankroll_needed, "kelly_bankroll": kelly}
    in_money = {
        f"{key}_amount": money and bets and money.amount(bets * bet.paid_coins) for key, bets in bankrolls.items()
    }
    return Risk.of(
        keys_of(bet, gross, net) | vars(exposure) | bankrolls | in_money,
        title=f"{bet.title}, by a chart" if followed else bet.title,
        hands=hands,
        variance=kept_figures(bet, holds, doubling).variance_at(bet.plays),
        ruin=allowed,
        n0=cycles.n0(bet, net),
        results=model.results(hands) if hands else None,
        until_hit=chase,
        until_meter_hits=until_meter_hits,
        rebate=None
        if rebate is None
        else assess_rebate(independent("rebate"), float(edge), Fraction(rebate), hands, funds),
        hand_pays=hand_pays,
        sessions_sampled=model.sessions_sampled(hands) if isinstance(model, SampledRisk) else None,
        royal=cycles.royal(net, bet.paytable.cashback),
        variance_by_plays=tuple(PlaysVariance(n, gross.variance_at(n)) for n in plays),
        by_coins=tuple(BetReturn(coins, rtp, returns[max(returns)] - rtp) for coins, rtp in returns.items()),
        doubles=doubling.doubles,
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


def read_hand_pay(amount: Amount | None, bet: Bet) -> Fraction | None:
    """In bets. Like a tax's threshold, it is money with or without its symbol."""
    if amount is None:
        return None
    if not (bet.paytable.money and (coin := bet.paytable.money.denomination)):
        raise InputError(f"a hand pay is money, so it needs the value of a coin. Add {option('denomination', 0.25)}.")
    with concerning("hand_pay"):
        if not (threshold := parse_amount(amount, "the hand pay")):
            raise InputError("the hand pay must be above zero.")
    return threshold / coin / bet.paid_coins
