"""Theoretical against actual hold, and how unlikely each machine's result is.

A machine that holds -56% after 1,000 games of Triple Double Bonus has paid a top award, as 1 in 12 will.
One that holds -32% after 60,000 games of Jacks or Better would need 26 royals too many. Only the second is flagged.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from typing import Any, NamedTuple

from pipeline import notices
from pipeline.games.variant import Bet
from pipeline.paytable.words import bare_words
from pipeline.questions.floor.file import ROUNDING, FloorRow, Meters
from pipeline.questions.floor.games import METHODS, UNKNOWN, SolvedBet
from pipeline.questions.floor.names import SHORT_ROYAL
from pipeline.questions.risk.totals import Deals, Total
from pipeline.results import NOT_A_KEY, Record

FALSE_ALARMS = 0.01  # The most chance that an honest floor raises any flag.
CONFIDENCE = 0.95  # Of every range.

_ALL_AT_LARGEST = "Where the games are not counted, every deal is taken to be at the largest bet."
_ONE_COIN = f"Where a paytable has no pays for one coin, they are in proportion, but the royal pays {SHORT_ROYAL}."
_MIXED = "Where the mean bet is below the largest, the deals are taken to be a mix of the smallest and largest bets."


@dataclass(frozen=True, repr=False)
class Holds(Record):
    """Of some rows. Amounts are money, and a hold is None where nothing was staked."""

    coin_in: Fraction
    coin_out: Fraction
    games: int  # Deals: as counted, or else as the coin-in implies.
    theoretical_hold: float | None
    actual_hold: float | None
    theoretical_win: float
    actual_win: Fraction
    difference: float  # The actual win less the theoretical.

    headline = ("coin_in", "theoretical_hold", "actual_hold")


@dataclass(frozen=True, repr=False)
class _WithColumns(Holds):
    """The file's other columns are keys too, by their headings in lower case with underscores."""

    columns: Mapping[str, str] = field(metadata=NOT_A_KEY)

    def to_dict(self) -> Any:
        own = super().to_dict()
        return {"asset": own["asset"]} | {key: text for key, text in self.columns.items() if key not in own} | own

    def __getattr__(self, name: str) -> str:
        if name in vars(self).get("columns", ()):
            return self.columns[name]
        raise AttributeError(f"{type(self).__name__!r} object has no attribute {name!r}")


@dataclass(frozen=True, repr=False)
class FloorGame(_WithColumns):
    """One row of the file."""

    asset: str
    line: int
    paytable_id: str
    name: str
    denomination: Fraction
    coins: int
    plays: int
    method: str
    assumes: tuple[str, ...]


@dataclass(frozen=True, repr=False)
class FloorMachine(_WithColumns):
    asset: str
    paytable_ids: tuple[str, ...]
    hold_low: float | None  # Perfect play of these deals holds from this...
    hold_high: float | None  # ... to this, with the chance CONFIDENCE.
    chance_loose: float | None
    chance_tight: float | None
    flag: str | None
    method: str
    assumes: tuple[str, ...]


@dataclass(frozen=True, repr=False)
class GroupHolds(Holds):
    by: str
    value: str
    machines: int


@dataclass(frozen=True, repr=False)
class PaytableHolds(Holds):
    paytable_id: str
    name: str
    machines: int
    given_up: float | None  # The share of coin-in that players lost beyond perfect play at the largest bet.
    given_up_low: float | None  # Luck leaves it anywhere in this range. All three are None if the results cannot tell.
    given_up_high: float | None
    method: str


class PlayedRow(NamedTuple):
    """A row, with what its meters say was played."""

    row: FloorRow
    meters: Meters
    theoretical_hold: float
    solved: Sequence[tuple[SolvedBet, int]]  # The largest bet, and perhaps the smallest, with the deals at each.
    assumes: tuple[str, ...]

    @property
    def method(self) -> str:
        return max((solved.method for solved, _ in self.solved), key=METHODS.index)

    @property
    def columns(self) -> dict[str, str]:
        return {column_key(heading): text for heading, text in self.row.others.items()}


def column_key(heading: str) -> str:
    return bare_words(heading).replace(" ", "_") or heading


def bets_of(rows: Iterable[FloorRow]) -> list[Bet]:
    """Those that must be solved."""
    smaller = {row.named for row in rows if _smallest_deals(row)}
    named = dict.fromkeys(row.named for row in rows)
    return list(dict.fromkeys(bet for each in named for bet in (each.bet, each.smallest)[: 1 + (each in smaller)]))


def as_played(rows: Sequence[FloorRow], solutions: Mapping[Bet, SolvedBet]) -> list[PlayedRow]:
    by_name = {each: (solutions[each.bet], solutions.get(each.smallest)) for each in {row.named for row in rows}}

    def played(row: FloorRow, meters: Meters) -> PlayedRow:
        (largest, smallest), small = by_name[row.named], _smallest_deals(row)
        coins = meters.coin_in / row.denomination - (small * smallest.stake if smallest else 0)
        solved = [(largest, max(round(coins / largest.stake), 0)), *([(smallest, small)] if smallest and small else [])]
        said = [_MIXED] if small else [_ALL_AT_LARGEST] if meters.games is None else []
        if small and row.named.smallest.coins not in row.named.paytable.coins:
            said.append(_ONE_COIN)
        assumes = tuple(
            dict.fromkeys([*row.named.assumes, *said, *(text for own, _ in solved for text in own.assumes)])
        )
        return PlayedRow(row, meters, 1 - largest.rtp, solved, assumes)

    return [played(row, row.meters) for row in rows if row.meters]


def _smallest_deals(row: FloorRow) -> int:
    """How many of the row's deals were at the smallest bet, if all the others were at the largest."""
    largest, smallest = row.named.bet, row.named.smallest
    if not row.meters or not row.meters.games or smallest.coins == largest.coins:
        return 0
    coin = float(row.denomination) * largest.plays
    short = row.meters.games * largest.coins * coin - float(row.meters.coin_in)
    deals = round(short / coin / (largest.coins - smallest.coins))
    return 0 if short < ROUNDING else min(deals, row.meters.games)


def holds(rows: Sequence[PlayedRow]) -> Holds:
    coin_in = sum((each.meters.coin_in for each in rows), Fraction(0))
    coin_out = sum((each.meters.coin_out for each in rows), Fraction(0))
    games = sum(each.meters.games or sum(deals for _, deals in each.solved) for each in rows)
    theoretical, win = sum(float(each.meters.coin_in) * each.theoretical_hold for each in rows), coin_in - coin_out
    expected, actual = (theoretical / float(coin_in), float(win / coin_in)) if coin_in else (None, None)
    return Holds(coin_in, coin_out, games, expected, actual, theoretical, win, float(win) - theoretical)


def staked_by_bet(rows: Sequence[PlayedRow]) -> dict[Bet, Fraction]:
    staked = defaultdict[Bet, Fraction](Fraction)
    for each in rows:
        small = sum(solved.stake * deals for solved, deals in each.solved[1:]) * each.row.denomination
        staked[each.row.named.bet] += each.meters.coin_in - small
        staked[each.row.named.smallest] += small
    return {bet: amount for bet, amount in staked.items() if amount}


def games(rows: Sequence[PlayedRow]) -> Iterator[FloorGame]:
    for each in rows:
        row, bet = each.row, each.row.named.bet
        yield FloorGame(
            **vars(replace(holds([each]), theoretical_hold=each.theoretical_hold)),
            columns=each.columns,
            asset=row.asset,
            line=row.line,
            paytable_id=row.named.paytable.id,
            name=row.named.paytable.name,
            denomination=row.denomination,
            coins=bet.coins,
            plays=bet.plays,
            method=each.method,
            assumes=each.assumes,
        )


def machines(rows: Sequence[PlayedRow], player_error: Fraction) -> Iterator[FloorMachine]:
    """Each machine has two tests, and they all share the chance of a false alarm equally (Bonferroni's rule)."""
    cabinets = grouped(rows, lambda each: each.row.asset)
    threshold = FALSE_ALARMS / (2 * len(cabinets))
    for asset, own in notices.counted(cabinets.items(), "machines"):
        sums, loose, tight, low, high, flag = holds(own), None, None, None, None, None
        if perfect := _PerfectPlay.of(own):
            result = sums.coin_out - perfect.staked
            loose, tight = perfect.total.at_least(result), perfect.total.at_most(result)
            low, high = perfect.hold_range()
            unseen = max(solved.unseen_award * each.row.denomination for each in own for solved, _ in each.solved)
            if loose < threshold and perfect.total.at_least(result - unseen) < threshold:
                flag = "loose"
            elif tight < threshold and perfect.total.at_most(result + player_error * sums.coin_in) < threshold:
                flag = "tight"
        shared = own[0].columns.items()
        yield FloorMachine(
            **vars(sums),
            columns={
                key: text if all(each.columns.get(key) in (text, "") for each in own) else "" for key, text in shared
            },
            asset=asset,
            paytable_ids=tuple(dict.fromkeys(each.row.named.paytable.id for each in own)),
            hold_low=low,
            hold_high=high,
            chance_loose=loose,
            chance_tight=tight,
            flag=flag,
            method=UNKNOWN if sums.games and not perfect else _method(own),
            assumes=tuple(dict.fromkeys(sentence for each in own for sentence in each.assumes)),
        )


def paytables(rows: Sequence[PlayedRow], flagged: Collection[str]) -> Iterator[PaytableHolds]:
    """A flagged machine may not be playing its paytable, so it says nothing of the players."""
    for paytable_id, own in grouped(rows, lambda each: each.row.named.paytable.id).items():
        sums, given_up, low, high = holds(own), None, None, None
        trusted = [each for each in own if each.row.asset not in flagged]
        if perfect := _PerfectPlay.of(trusted):
            excess = (theirs := holds(trusted)).difference / theirs.coin_in
            most, least = (excess + perfect.hold - hold for hold in perfect.hold_range())
            if most > 0:  # Nobody plays better than perfectly, so otherwise the players were only lucky.
                given_up, low, high = max(excess, 0.0), max(least, 0.0), most
        yield PaytableHolds(
            **vars(sums),
            paytable_id=paytable_id,
            name=own[0].row.named.paytable.name,
            machines=len({each.row.asset for each in own}),
            given_up=given_up,
            given_up_low=low,
            given_up_high=high,
            method=_method(own),
        )


def groups(rows: Sequence[PlayedRow], by: str, value_of: Callable[[PlayedRow], str]) -> Iterator[GroupHolds]:
    for value, own in grouped(rows, value_of).items():
        yield GroupHolds(**vars(holds(own)), by=by, value=value, machines=len({each.row.asset for each in own}))


def grouped(rows: Sequence[PlayedRow], key: Callable[[PlayedRow], str]) -> dict[str, list[PlayedRow]]:
    """In the order of the file."""
    found = defaultdict(list)
    for each in rows:
        found[key(each)].append(each)
    return found


def _method(rows: Sequence[PlayedRow]) -> str:
    return max((each.method for each in rows), key=METHODS.index)


class _PerfectPlay(NamedTuple):
    """What some rows' deals would come to."""

    total: Total  # The players' result.
    staked: Fraction
    hold: float  # On average.

    @classmethod
    def of(cls, rows: Sequence[PlayedRow]) -> "_PerfectPlay | None":
        """None if nothing was played, or some game's distribution is not known."""
        counts = Counter[tuple[SolvedBet, Fraction]]()
        for each in rows:
            counts.update({(solved, each.row.denomination): deals for solved, deals in each.solved if deals})
        if not counts or any(solved.method == UNKNOWN for solved, _ in counts):
            return None
        parts: list[Deals] = [part for (solved, coin), deals in counts.items() for part in solved.deals(deals, coin)]
        stakes = [(solved, deals * solved.stake * coin) for (solved, coin), deals in counts.items()]
        staked = sum((stake for _, stake in stakes), Fraction(0))
        total, won = Total.of(parts), sum(solved.rtp * float(stake) for solved, stake in stakes)
        return cls(total, staked, 1 - won / float(staked)) if total else None

    def hold_range(self) -> tuple[float, float]:
        low, high = self.total.return_range(self.staked, CONFIDENCE)
        return 1 - high, 1 - low
