"""A player's view of a floor: which seat is worth the most an hour.

A *seat* is a paytable at one bet and denomination, with any meters that its row shows. The best return need not be the
best seat: at 600 deals an hour, an edge of 0.7% makes $5.25 on quarters, and one of 0.2% makes $30 on five-dollar
coins.
"""

import functools
import math
import os
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from fractions import Fraction
from itertools import product
from typing import Any

from pipeline import notices
from pipeline.blocks import EXCERPT_ROWS, Blocks, Heading, Table, plural
from pipeline.errors import InputError, Problems, located, quoted
from pipeline.games.odds import Chain
from pipeline.games.registry import solve
from pipeline.games.variant import Bet
from pipeline.paytable.amounts import format_number, format_percent, parse_number, read_number
from pipeline.paytable.grammar import parse_hand
from pipeline.paytable.model import Paytable
from pipeline.paytable.money import Money, read_money
from pipeline.paytable.pattern import Pattern
from pipeline.questions.bet_results import gross_and_net
from pipeline.questions.choosing import HINT_KEYS, Source, choose_bet, load_paytable, pay_settings, read_hints
from pipeline.questions.options import Amount, question, several
from pipeline.questions.risk import cycles
from pipeline.questions.risk.model import ComputedRisk
from pipeline.questions.risk.question import read_hand_pay
from pipeline.questions.risk.walk import Walk
from pipeline.read.sources import load_all
from pipeline.results import HeadedResult, Number, Row
from pipeline.spelling import option

from .file import LeftOut, is_floor, read_floor
from .layout import amount, rows_left_out
from .request import FloorRequest
from .rows import FloorRow

USUAL_HANDS_PER_HOUR = 600
USUAL_HAND_PAY = 2000  # In the US since 2026. It was $1,200 before.

_PAY_KEYS = ("add_pay", "pay", "meter")


@dataclass(frozen=True)
class RankedPlay:
    """Amounts are money, after taxes, tips and cash back."""

    asset: str | None  # None for a paytable that was named.
    paytable_id: str
    name: str
    denomination: Fraction
    coins: int
    plays: int
    hands_per_hour: Fraction
    rtp: Number
    net_rtp: Number
    per_hour: float
    n0: float | None  # In deals. None for a losing game, as is the next.
    kelly_bankroll: float | None  # Also None where one deal bears on the next.
    hand_pays_per_hour: float | None  # None where the odds of each win are not known.
    assumes: tuple[str, ...]


@dataclass(frozen=True, repr=False)
class PlayRanking(HeadedResult):
    plays: tuple[RankedPlay, ...]  # The best `per_hour` first.
    left_out: tuple[LeftOut, ...]

    headline = ("plays",)

    def rows(self) -> list[Row]:
        return [vars(play) | {"assumes": " ".join(play.assumes) or None} for play in self.plays]

    def layout(self) -> Blocks:
        yield Heading(f"{plural(len(self.plays), 'play')}, the best an hour first")
        rows = [
            {
                "Asset": play.asset,
                "Paytable": play.name,
                "Coin": format_number(play.denomination),
                "Plays": play.plays if play.plays > 1 else None,
                "Net return": format_percent(play.net_rtp, 4),
                "An hour": amount(play.per_hour, "+"),
                "N0": None if play.n0 is None else f"{play.n0:,.0f}",
                "Kelly bankroll": None if play.kelly_bankroll is None else amount(play.kelly_bankroll),
                "Hand pays an hour": "-" if play.hand_pays_per_hour is None else f"{play.hand_pays_per_hour:,.4f}",
            }
            for play in self.plays
        ]
        yield Table(rows, excerpt=rows[:EXCERPT_ROWS])
        yield from rows_left_out(self.left_out)
        yield from self.columns_taken()


@question
def rank_plays(
    sources: Source | bytes | Iterable[Source],
    *,
    promotion: str | Iterable[str] = (),
    hand_pay: Amount | None = None,
    skip_unknown: bool = False,
    column: Any = (),
    meters_in: str | None = None,
    **options: Any,
) -> PlayRanking:
    """Every row of a floor file (or of its bytes), or some paytables, by what perfect play makes in an hour.

    sources        the file, or the paytables
    promotion      such as "four 3s pay double" or "Four 3s=2x", for every paytable that pays the hand
    hand_pay       the win, in money, from which one is paid by hand; by default the lowest tax's threshold, or 2,000,
                   which is the US threshold since 2026
    skip_unknown, column, meters_in   as for `assess_floor`

    `load_paytable` lists the other options. A row's own cells override them, and a hand's column is its meter.

    >>> [play.paytable_id for play in rank_plays(["8/5 job", "9/6 job"], denomination=0.25).plays]
    ['jacks-or-better/9-6', 'jacks-or-better/8-5']
    """
    promotions, seats, left_out = list(map(read_promotion, several(promotion))), list[_Seat](), list[LeftOut]()
    reading = {"skip_unknown": skip_unknown, "column": column, "meters_in": meters_in}
    columns, unused = dict[str, str](), list[str]()
    for source in [sources] if isinstance(sources, bytes) else several(sources):
        if isinstance(source, bytes) or is_floor(source, column):
            found = read_floor(FloorRequest.of(source, options | reading), has_takings=False)
            seats += (_seat_of_row(row, found.columns) for row in found.rows if row.denomination)
            left_out += found.left_out
            left_out += (
                LeftOut(row.line, row.asset, row.named.paytable.name, row.untested)
                for row in found.rows
                if row.untested
            )
            columns, unused = columns | found.columns, [*unused, *found.unused_columns]
        else:
            seats += (_Seat(None, each.id, each) for each in _named(source, options))
    if not seats:
        raise InputError("name a floor file, or some paytables.")
    ranker = _Ranker(options, promotions, hand_pay)
    plays, problems = [], Problems()
    for seat in notices.counted(seats, "games"):
        with problems.gather(), located(seat.where):
            plays.append(replace(ranker.rank(seat), asset=seat.asset))
    problems.raise_any()
    if ranker.unused:
        raise InputError(*(f"{each} changes none of these paytables." for each in ranker.unused))
    notices.assume(*(sentence for play in plays for sentence in play.assumes))
    best_first = tuple(sorted(plays, key=lambda play: -play.per_hour))
    return PlayRanking(best_first, tuple(left_out), columns=columns, unused_columns=tuple(unused))


@dataclass(frozen=True)
class _Seat:
    """Seats that compare equal are worked out once."""

    asset: str | None = field(compare=False)
    where: str = field(compare=False)  # For messages.
    paytable: Paytable
    own: tuple[tuple[str, Any], ...] = ()  # The options that its row overrides.
    meters: tuple[tuple[str, Fraction], ...] = ()  # Each hand, and its coins.
    assumes: tuple[str, ...] = ()


def _named(source: Source, options: Mapping[str, Any]) -> list[Paytable]:
    hints = read_hints(options)
    hints = hints if hints.feature else replace(hints, plays=None)
    return load_all([os.fspath(source) if isinstance(source, os.PathLike) else source], hints)


def _seat_of_row(row: FloorRow, columns: Mapping[str, str]) -> _Seat:
    bet, cells = row.named.bet, row.cells
    sign = "%" if "%" in columns.get("cashback", "") else ""
    stated = {
        "cashback": cells["cashback"] and cells["cashback"].removesuffix(sign) + sign,
        "hands_per_hour": cells["hands_per_hour"],
        "denomination": row.denomination,
        "coins": cells["coins"] and bet.coins,
        "plays": (bet.plays > 1 or cells["plays"]) and bet.plays,
    }
    own = tuple((key, value) for key, value in stated.items() if value)
    return _Seat(row.asset, f"line {row.line}", bet.paytable, own, row.meters, row.named.assumes)


class _Ranker:
    """What the user says of every seat. A pay or a promotion is for those that have its line."""

    def __init__(
        self, options: Mapping[str, Any], promotions: list[tuple[str, Fraction]], hand_pay: Amount | None
    ) -> None:
        self._options = {key: value for key, value in options.items() if key not in (*HINT_KEYS, *_PAY_KEYS)}
        self._options["plays"] = options.get("plays")
        self._pays = [
            (*each, key) for key in _PAY_KEYS for each in pay_settings(key.replace("_", "-"), options.get(key))
        ]
        self._promotions = [(f"{option('promotion')} on {quoted(hand)}", hand, factor) for hand, factor in promotions]
        self._hand_pay = hand_pay
        # As a message calls them: the changes that no seat has had yet.
        self.unused = dict.fromkeys(where for where, *_ in [*self._pays, *self._promotions])
        self.rank = functools.cache(self._rank)

    def _rank(self, seat: _Seat) -> RankedPlay:
        with notices.collected() as heard:
            bet = self._bet(seat)
            money, (gross, net) = bet.paytable.money or Money(), gross_and_net(bet)
            lowest_tax = min((tax.threshold for tax in money.taxes), default=None)
            if not (self._hand_pay or lowest_tax):
                notices.assume(f"A win of {USUAL_HAND_PAY:,} or more is paid by hand, as in the US since 2026.")
            threshold = read_hand_pay(self._hand_pay or lowest_tax or USUAL_HAND_PAY, bet) or Fraction(0)
            if not money.hands_per_hour:
                notices.assume(f"The speed is {USUAL_HANDS_PER_HOUR} deals an hour.")
        speed, coin = money.hands_per_hour or Fraction(USUAL_HANDS_PER_HOUR), money.denomination or Fraction(1)
        edge, kelly, cycle = cycles.edge(bet, net), None, None
        if chain := _chain(bet):
            cycle = cycles.hand_pays(chain, bet.paid_coins, threshold).cycle or math.inf
            kelly = ComputedRisk(Walk.bracket(chain, bet.paid_coins, money)).kelly_bankroll() if edge > 0 else None
        return RankedPlay(
            asset=None,
            paytable_id=bet.paytable.id,
            name=bet.paytable.name,
            denomination=coin,
            coins=bet.coins,
            plays=bet.plays,
            hands_per_hour=speed,
            rtp=gross.rtp,
            net_rtp=net.rtp + money.cashback,
            per_hour=float(edge * bet.paid_coins * coin * speed),
            n0=cycles.n0(bet, net),
            kelly_bankroll=kelly and kelly * float(bet.paid_coins * coin),
            hand_pays_per_hour=cycle and float(speed) / cycle,
            assumes=tuple(dict.fromkeys([*seat.assumes, *heard.assumes])),
        )

    def _bet(self, seat: _Seat) -> Bet:
        options, paytable = self._options | dict(seat.own), seat.paytable
        if speed := dict(seat.own).get("hands_per_hour"):
            options["hands_per_hour"] = read_number(speed, "the hands an hour")
        if options.get("denomination") is None and not (paytable.money and paytable.money.denomination):
            options["denomination"] = 1
            notices.assume("A coin is worth 1.")
        paytable = replace(paytable, money=read_money(options, paytable.money))
        for where, hand, pay, key in self._pays:
            if (parse_hand(hand, paytable.deck) in paytable.pay_of) != (key == "add_pay"):
                paytable = load_paytable(paytable, None, **{key: {hand: pay}})
                self.unused.pop(where, None)
        for where, hand, factor in self._promotions:
            if (promoted := with_promotion(paytable, hand, factor)) != paytable:
                paytable = promoted
                self.unused.pop(where, None)
        return choose_bet(paytable, meter=dict(seat.meters), **options)


def _chain(bet: Bet) -> Chain | None:
    try:
        return solve(bet.net).chain()
    except InputError:  # Only the mean of some amount is known.
        return None


_WORDS = {"double": 2, "triple": 3, "quadruple": 4}
_FORMS = re.compile(
    r"(?i)(?P<hand>.+?)(?:\s*=\s*|\s+pays?\s+|\s+)"
    rf"(?:(?P<word>{'|'.join(_WORDS)})|[x×] ?(?P<after>[\d.]+)|(?P<before>[\d.]+) ?(?:[x×]|times))"
)


def read_promotion(text: str) -> tuple[str, Fraction]:
    """The hand and the factor, from "four 3s pay double" or "Four 3s=2x"."""
    if not (found := _FORMS.fullmatch(text.strip()[:200])):
        raise InputError(f"{quoted(text)} needs a hand and a factor, as in 'Four 3s=2x' or 'four 3s pay double'.")
    factor = parse_number(
        _WORDS[found["word"].lower()] if found["word"] else found["after"] or found["before"], "the factor"
    )
    if factor < 1:
        raise InputError(f"{quoted(text)} would lower a pay. The factor must be at least 1.")
    return found["hand"], factor


def with_promotion(paytable: Paytable, hand: str, factor: Fraction) -> Paytable:
    """Each line of that kind gains a narrower twin for the promoted cards, which wins by paying more.

    In Double Double Bonus, four 3s at double add "Four 3s" at 160 and "Four 3s with A-4" at 320.
    """
    pays = {line.pattern: line.pays for line in paytable.lines}
    for line, promoted in product(paytable.lines, paytable.hands_named(hand)):
        if both := _both(line.pattern, promoted):
            raised = [pay * factor for pay in line.pays]
            pays[both] = tuple(map(max, raised, pays.get(both, raised)))
    return paytable.with_lines_paying(pays)


def _both(line: Pattern, promoted: Pattern) -> Pattern | None:
    """The hands that are of both, if there are any."""
    shared = {}
    for part in ("ranks", "kickers", "suits"):
        own, wanted = getattr(line, part), getattr(promoted, part)
        shared[part] = tuple(each for each in own if each in wanted) if own and wanted else own or wanted
        if (own or wanted) and not shared[part]:
            return None
    if line.kind != promoted.kind or {line.natural, promoted.natural} == {True, False}:
        return None
    natural = promoted.natural if line.natural is None else line.natural
    return Pattern(
        line.kind, **shared, natural=natural, dealt=line.dealt or promoted.dealt, order=max(line.order, promoted.order)
    )
