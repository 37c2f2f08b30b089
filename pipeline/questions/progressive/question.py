"""What a progressive meter pays and costs.

Say the royal of 8/5 Jacks or Better starts at 4,000 coins and gains 1% of each bet. economy.py follows that meter from
its reset to its hit, for a player who ignores it and for one who chases it. breakeven.py finds the level at which the
game returns 100%, and the holds that change on the way. This module checks the options and puts the two together.
"""

import math
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any

from pipeline import notices
from pipeline.blocks import Blocks, Fact, Heading, Help, Note, Table
from pipeline.errors import InputError
from pipeline.games.registry import place_bet, solve
from pipeline.games.variant import Bet
from pipeline.paytable.amounts import MAX_PAY, format_number, format_percent, format_rate, parse_share_of_bet
from pipeline.paytable.money import Money
from pipeline.questions.bet_results import BetResult
from pipeline.questions.choosing import Source, choose_bet, in_coins
from pipeline.questions.options import Amount, question, several
from pipeline.questions.sections import AFTER_MONEY_RULES
from pipeline.results import NOT_A_KEY, Row, plain
from pipeline.spelling import command, option

from .breakeven import Meter, StrategyChange, change_blocks, in_money
from .economy import Economy, Jackpot, Life, MeterPlayer

MAX_METERS = 8
_CYCLES_OF_CHANGES = 5  # Changes of hold are listed to break-even, and on to a level that under 1% of cycles reach.


@dataclass(frozen=True)
class MeterOffer:
    hand_id: str
    hand: str
    reset: Fraction
    contribution: Fraction
    breakeven_coins: int | None  # With play adjusted, and any other meters at their resets. None if none is enough.
    strategy_changes: tuple[StrategyChange, ...]
    changes_up_to: int  # The level to which those are listed.


@dataclass(frozen=True)
class MeterLife:
    """Amounts are in coins."""

    hand_id: str
    mean_jackpot: float
    jackpot_deviation: float
    cycle: float  # Deals from one hit to the next, on average.
    reset_cost: float  # What the resets add to the return.
    cycles_past_breakeven: float  # Shares of all.
    deals_past_breakeven: float


@dataclass(frozen=True)
class PlayerEconomy:
    mean_jackpot: float  # These three are the first meter's.
    jackpot_deviation: float
    cycle: float
    rtp: float
    rtp_error: float  # An estimate, and 0 for one meter.
    net_rtp: float | None  # None without money rules.
    meters: tuple[MeterLife, ...]


@dataclass(frozen=True, repr=False)
class Progressive(BetResult):
    paytable_id: str
    coins: int
    reset_rtp: Fraction | float  # With every meter stopped at its reset.
    meters: tuple[MeterOffer, ...]
    fixed: PlayerEconomy  # For a player who keeps the strategy that is best at the reset.
    adapting: PlayerEconomy  # For one who plays each deal as is best for the meters showing.
    money: Money | None = field(metadata=NOT_A_KEY)

    headline = ("paytable_id", "reset_rtp", "meters")

    def rows(self) -> list[Row]:
        return [
            {"player": name, **plain(life), "breakeven_coins": terms.breakeven_coins, "rtp": player.rtp}
            for name, player in (("fixed", self.fixed), ("adapting", self.adapting))
            for terms, life in zip(self.meters, player.meters, strict=True)
        ]

    def layout(self) -> Blocks:
        yield Heading(f"{self.title}: total return")
        yield Fact("At the reset", format_percent(self.reset_rtp), key="reset")
        for label, player, key in (("Reset strategy", self.fixed, "fixed"), ("Adapting", self.adapting, "adapting")):
            is_same = player.net_rtp in (None, player.rtp)
            net = "" if is_same else f"{format_percent(player.net_rtp or 0)} {AFTER_MONEY_RULES}"
            yield Fact(label, format_percent(player.rtp), net, key)
        yield Help(
            "One player keeps the strategy that is best at the reset; the other plays each deal as is best for the "
            "meter showing. Every contribution is paid out in the end either way, so adapting lowers a machine's "
            "total, and only gets the jackpot sooner."
        )
        if len(self.meters) > 1:
            yield Note(f"Adapting is right to within about {self.adapting.rtp_error:.0e}.")
        for terms, fixed, adapting in zip(self.meters, self.fixed.meters, self.adapting.meters, strict=True):
            start = f"resets to {format_number(terms.reset, ',')} coins, gains {format_rate(terms.contribution)}"
            yield Heading(f"{terms.hand}: {start}", "half")
            if (coins := terms.breakeven_coins) is None:
                yield Fact("Breaks even at", "no meter", key="breakeven")
            else:
                yield Fact("Breaks even at", f"{coins:,} coins", in_money(coins, self.money), "breakeven")
            left, right = _life_cells(fixed, self.money), _life_cells(adapting, self.money)
            yield Table(
                [{"": label, "Reset strategy": left[label], "Adapting": cell} for label, cell in right.items() if cell]
            )
            yield Heading(f"Where holds change, up to {terms.changes_up_to:,} coins", "half")
            yield from change_blocks(terms.strategy_changes)


@question
def assess_progressive(
    paytable: Source,
    line: str | Iterable[str],
    reset: Amount | Iterable[Amount],
    contribution: Amount | Iterable[Amount],
    **options: Any,
) -> Progressive:
    """A meter on a `line` starts at `reset` coins, and gains the `contribution`, a share of each bet.

    For several meters, give three lists. `load_paytable` lists the other options.
    """
    lines, resets, shares = several(line), several(reset), several(contribution)
    if not (1 <= len(lines) <= MAX_METERS and len(lines) == len(resets) == len(shares)):
        raise InputError(
            f"give {option('line')}, {option('reset')} and {option('contribution')} once for each of up to "
            f"{MAX_METERS} meters. They were given {len(lines)}, {len(resets)} and {len(shares)} times."
        )
    bet = choose_bet(paytable, **options)
    if not solve(bet).is_plain:
        raise bet.refusal(command("progressive"))
    if not bet.is_largest or bet.plays > 1:
        raise InputError(
            f"a meter is for one hand at the largest bet. Leave out {option('coins')} and {option('plays')}."
        )
    at_reset, jackpots = bet.paytable, list[Jackpot]()
    for hand, amount, share in zip(lines, resets, shares, strict=True):
        coins = in_coins(amount, "the reset", at_reset)
        number = at_reset.lines.index(at_reset.line(hand))
        if any(number == jackpot.line for jackpot in jackpots):
            raise InputError(f"{at_reset.line(hand).pattern.name} is given twice. A line has one meter.")
        if coins < (usual := at_reset.face_pays()[number] * bet.coins):
            notices.warn(
                f"the reset of {float(coins):,g} coins is below the {float(usual):,g} that the line usually pays."
            )
        at_reset = at_reset.with_meter(hand, coins)
        jackpots.append(Jackpot(number, coins, parse_share_of_bet(share, "the contribution") * bet.coins))
    if len(jackpots) > 1:
        notices.assume(
            "The adapting player's figures are approximate: each meter is followed with the others at their means.",
            "Each break-even and change of hold is with the other meters at their resets.",
        )
    start = place_bet(at_reset)
    fixed, adapting = (MeterPlayer(at_reset, jackpots, adapts).economy() for adapts in (False, True))
    terms = tuple(_terms(start, life) for life in notices.counted(adapting.lives, "break-even levels"))
    return Progressive(
        paytable_id=at_reset.id,
        coins=bet.coins,
        reset_rtp=solve(start).figures.rtp,
        meters=terms,
        fixed=_player(start, terms, fixed, adapts=False),
        adapting=_player(start, terms, adapting, adapts=True),
        money=at_reset.money,
        title=bet.title,
    )


def _terms(start: Bet, life: Life) -> MeterOffer:
    jackpot, breakeven = life.jackpot, None
    pattern = start.paytable.lines[jackpot.line].pattern
    meter = Meter(start, pattern.hand_id)
    with suppress(InputError):
        breakeven = meter.reaching(Fraction(1))[0].start
    highest = min(max(int(jackpot.level(_CYCLES_OF_CHANGES * life.cycle)), breakeven or 0), MAX_PAY * start.coins)
    changes = tuple(meter.strategy_changes(meter.current, highest))
    share = jackpot.step / start.coins
    return MeterOffer(pattern.hand_id, pattern.name, jackpot.reset, share, breakeven, changes, highest)


def _player(start: Bet, terms: Iterable[MeterOffer], economy: Economy, adapts: bool) -> PlayerEconomy:
    lives, paytable, net = [], start.paytable, economy
    for own, life in zip(terms, economy.lives, strict=True):
        age = math.inf if own.breakeven_coins is None else life.jackpot.age_at(Fraction(own.breakeven_coins))
        cost = float(own.reset) / start.coins / life.cycle
        lives.append(MeterLife(own.hand_id, *life.jackpot_moments(), life.cycle, cost, *life.beyond(age)))
    if paytable.net != paytable:
        net = MeterPlayer(paytable.net, [life.jackpot for life in economy.lives], adapts).economy()
    first, net_rtp = lives[0], net.rtp + float(paytable.cashback) if paytable.money else None
    return PlayerEconomy(
        first.mean_jackpot, first.jackpot_deviation, first.cycle, economy.rtp, economy.rtp_error, net_rtp, tuple(lives)
    )


def _life_cells(life: MeterLife, money: Money | None) -> dict[str, str]:
    return {
        "Mean jackpot": in_money(life.mean_jackpot, money),
        "Mean jackpot, coins": f"{life.mean_jackpot:,.2f}",
        "Its standard deviation": f"{life.jackpot_deviation:,.2f}",
        "Cycle, deals": f"{life.cycle:,.1f}",
        "Cost of the reset": format_percent(life.reset_cost, 4),
        "Cycles that reach break-even": format_percent(life.cycles_past_breakeven, 4),
        "Deals played from there on": format_percent(life.deals_past_breakeven, 4),
    }
