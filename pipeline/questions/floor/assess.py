"""Theoretical against actual hold, and how unlikely each machine's result is.

A machine that holds -56% after 1,000 games of Triple Double Bonus has paid a top award, as 1 in 12 will.
One that holds -32% after 60,000 games of Jacks or Better would need 26 royals too many. Only the second is flagged.

The meters say how much was staked, and perhaps on how many deals. From those, each row becomes so many deals at its
largest bet and so many at its smallest. The deals of a machine's rows add up to one distribution of what perfect play
would have won, and the machine is *loose* or *tight* if its coin-out lies far out in a tail of that.

A floor makes hundreds of tests at once, so each must be strict, and a small fault can hide in luck for months. So each
machine also says how large a fault would have been *detectable*.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field, replace
from fractions import Fraction
from itertools import chain
from typing import Any, NamedTuple

from pipeline import notices
from pipeline.games.variant import Bet
from pipeline.paytable.words import bare_words
from pipeline.questions.risk.totals import Deals, Total
from pipeline.results import NOT_A_KEY, Record

from .games import METHODS, UNKNOWN, SolvedBet
from .names import PROGRESSIVE, SHORT_ROYAL
from .rows import ROUNDING, FloorRow, lines_text

FALSE_ALARMS = 0.01  # The most chance that an honest floor raises any flag.
WATCH = 0.001  # A machine with no flag is worth a look if its chance of being so loose is below this.
CONFIDENCE = 0.95  # Of every range.

_MOST_CONTRIBUTED = Fraction(3, 100)  # To a progressive of which the file says nothing.
_UNSTATED_METER = "A progressive with no contribution or meter is flagged loose only beyond a contribution of 3%."
_IN_PART = "A cabinet's chances and range are of those of its games that can be tested."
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
    denomination: Fraction | None  # None where the row is of several.
    coins: int
    plays: int
    contribution: Fraction
    stated_hold: Fraction | None
    stated_hold_differs: bool
    stated_hold_fits: str | None  # If it differs: the same game's table in the catalogue that has it.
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
    watch: bool
    detectable: float | None  # How far its hold would have to fall for it to be flagged half the time.
    untested: str | None  # Why it has no chances.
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


@dataclass(eq=False)
class PlayedRow(FloorRow):
    """A row, with what its meters say was played."""

    _: KW_ONLY
    deals: dict[SolvedBet, int]  # At the largest bet, and perhaps at the smallest.
    staked_at_smallest: Fraction
    theoretical_hold: float  # Of the bets that the row shows.
    hold_at_largest: float
    assumes: tuple[str, ...]

    @property
    def is_unstated_progressive(self) -> bool:
        name = f"{self.cells['game']} {self.cells['paytable']}"
        return bool(PROGRESSIVE.search(name)) and not (self.contribution or self.meters)

    @property
    def columns(self) -> dict[str, str]:
        return {column_key(heading): text for heading, text in self.others.items()}


Rows = Sequence[PlayedRow]


def column_key(heading: str) -> str:
    return bare_words(heading).replace(" ", "_") or heading


def bets_of(rows: Sequence[FloorRow]) -> list[Bet]:
    """Those that must be solved."""
    with_smallest = {row.named for row in rows if _smallest_deals(row)}
    bets = []
    for named in dict.fromkeys(row.named for row in rows):
        bets += [named.bet, named.smallest] if named in with_smallest else [named.bet]
    return list(dict.fromkeys(bets))


def as_played(rows: Sequence[FloorRow], solutions: Mapping[Bet, SolvedBet]) -> list[PlayedRow]:
    # A bet is slow to hash, so each is looked up once.
    by_name = {each: (solutions[each.bet], solutions.get(each.smallest)) for each in {row.named for row in rows}}

    def played(row: FloorRow) -> PlayedRow:
        (largest, smallest), count = by_name[row.named], _smallest_deals(row)
        largest, coin = largest.with_contribution(row.contribution), row.denomination
        hold = hold_at_largest = 1 - largest.rtp
        deals, staked, said = {}, Fraction(0), [_ALL_AT_LARGEST] if row.coin_in and not (row.games and coin) else []
        if smallest and count and coin:
            smallest = smallest.with_contribution(row.contribution)
            deals[smallest], staked = count, min(count * smallest.stake * coin, row.coin_in)
            hold += (largest.rtp - smallest.rtp) * float(staked / (row.coin_in or 1))
            said = [_MIXED] if row.named.smallest.coins in row.named.paytable.coins else [_MIXED, _ONE_COIN]
        deals = {largest: round((row.coin_in - staked) / coin / largest.stake) if coin else 0} | deals
        untested = row.untested or largest.untested or ("" if any(deals.values()) else "Nothing was played.")
        return PlayedRow(
            **vars(replace(row, untested=untested)),
            deals=deals,
            staked_at_smallest=staked,
            theoretical_hold=hold,
            hold_at_largest=hold_at_largest,
            assumes=all_assumed([row.named.assumes, said, *(solved.assumes for solved in deals)]),
        )

    return list(map(played, rows))


def all_assumed(sentences: Iterable[Iterable[str]]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(chain(*sentences)))


def _smallest_deals(row: FloorRow) -> int:
    """How many of the row's deals were at the smallest bet, if all the others were at the largest."""
    largest, smallest = row.named.bet, row.named.smallest
    if not (row.games and row.denomination) or smallest.coins == largest.coins:
        return 0
    coin = float(row.denomination) * largest.plays
    short = row.games * largest.coins * coin - float(row.coin_in)
    deals = round(short / coin / (largest.coins - smallest.coins))
    return 0 if short < ROUNDING else min(deals, row.games)


def holds(rows: Rows) -> Holds:
    coin_in = sum((each.coin_in for each in rows), Fraction(0))
    coin_out = sum((each.coin_out for each in rows), Fraction(0))
    games = sum(each.games or sum(each.deals.values()) for each in rows)
    theoretical, win = sum(float(each.coin_in) * each.theoretical_hold for each in rows), coin_in - coin_out
    expected, actual = (theoretical / float(coin_in), float(win / coin_in)) if coin_in else (None, None)
    return Holds(coin_in, coin_out, games, expected, actual, theoretical, win, float(win) - theoretical)


def staked_by_bet(rows: Rows) -> dict[Bet, Fraction]:
    staked = defaultdict[Bet, Fraction](Fraction)
    for row in rows:
        staked[row.named.bet] += row.coin_in - row.staked_at_smallest
        staked[row.named.smallest] += row.staked_at_smallest
    return {bet: amount for bet, amount in staked.items() if amount}


def games(rows: Rows) -> Iterator[FloorGame]:
    for row in rows:
        stated, paytable = row.stated_hold, row.named.paytable
        # A slot system's par is for the largest bet, and may leave a progressive out.
        ours = row.theoretical_hold, row.hold_at_largest, row.hold_at_largest + row.contribution
        differs, fitting = bool(stated and not stated.agrees_with(*ours)), []
        if stated and differs:
            folder = paytable.feature.name if paytable.feature else paytable.game_id
            fitting = stated.tables(folder, paytable.game_id, row.named.bet.plays, row.contribution)
        yield FloorGame(
            **vars(replace(holds([row]), theoretical_hold=row.theoretical_hold)),
            columns=row.columns,
            asset=row.asset,
            line=row.line,
            paytable_id=row.named.paytable.id,
            name=row.named.paytable.name,
            denomination=row.denomination,
            coins=row.named.bet.coins,
            plays=row.named.bet.plays,
            contribution=row.contribution,
            stated_hold=stated.share if stated else None,
            stated_hold_differs=differs,
            stated_hold_fits=fitting[0] if fitting else None,
            method=_method([row]),
            assumes=row.assumes,
        )


def par_warnings(games: Iterable[FloorGame]) -> Iterator[str]:
    """One for each paytable and stated hold that disagree."""
    alike = defaultdict(list)
    for game in games:
        if game.stated_hold_differs:
            alike[game.paytable_id, float(game.stated_hold or 0)].append(game)
    for (_, stated), (first, *rest) in alike.items():
        fits = f"That of {first.stated_hold_fits} fits" if first.stated_hold_fits else "No table of the catalogue fits"
        yield (
            f"{lines_text([game.line for game in (first, *rest)])}: the par is {stated:.2%}, and {first.name} holds "
            f"{first.theoretical_hold:.2%}. {fits}. Check the machine's setting."
        )


def machines(rows: Rows, player_error: Fraction) -> Iterator[FloorMachine]:
    """Each machine has two tests, and they all share the chance of a false alarm equally (Bonferroni's rule)."""
    cabinets = grouped(rows, lambda each: each.asset)
    threshold = FALSE_ALARMS / (2 * len(cabinets))
    for asset, own in notices.counted(cabinets.items(), "machines"):
        tested, perfect = _testable(own)
        verdict = _verdict(tested, perfect, threshold, player_error) if perfect else _Verdict()
        reasons = [each.untested or "An award is too large for its chances to be worked out." for each in own]
        said = [_UNSTATED_METER] if any(each.is_unstated_progressive for each in tested) else []
        if left := [why for each, why in zip(own, reasons, strict=True) if each.coin_in and each not in tested]:
            said += [_IN_PART, *left] if perfect else left
        shared = own[0].columns.items()  # A column is the machine's where all its games agree.
        yield FloorMachine(
            **vars(holds(own)),
            **verdict._asdict(),
            columns={
                key: text if all(each.columns.get(key) in (text, "") for each in own) else "" for key, text in shared
            },
            asset=asset,
            paytable_ids=tuple(dict.fromkeys(each.named.paytable.id for each in own)),
            untested=None if perfect else " ".join(dict.fromkeys(reasons)),
            method=_method(tested) if perfect else UNKNOWN,
            assumes=all_assumed([*(each.assumes for each in own), said]),
        )


class _Verdict(NamedTuple):
    hold_low: float | None = None
    hold_high: float | None = None
    chance_loose: float | None = None
    chance_tight: float | None = None
    flag: str | None = None
    watch: bool = False
    detectable: float | None = None


def _verdict(rows: Rows, perfect: "_PerfectPlay", threshold: float, player_error: Fraction) -> _Verdict:
    total, sums = perfect.total, holds(rows)
    result, flag = sums.coin_out - perfect.staked, None
    loose, tight = total.at_least(result), total.at_most(result)
    # What an honest machine may have paid beyond our distribution: an award that no sample showed, or a progressive.
    unseen = max(solved.unseen_award * (each.denomination or 0) for each in rows for solved in each.deals)
    unseen += sum(_MOST_CONTRIBUTED * each.coin_in for each in rows if each.is_unstated_progressive)
    if loose < threshold and total.at_least(result - unseen) < threshold:
        flag = "loose"
    elif tight < threshold and total.at_most(result + player_error * sums.coin_in) < threshold:
        flag = "tight"
    # Half of all results are above the median. Move that up to where a flag starts, and half are flagged.
    detectable = (total.quantile(1 - threshold) + unseen - total.quantile(0.5)) / perfect.staked
    return _Verdict(*perfect.hold_range(), loose, tight, flag, not flag and loose < WATCH, float(detectable))


def _testable(rows: Rows) -> tuple[Rows, "_PerfectPlay | None"]:
    """Those of the rows whose distribution is known, and what they would come to."""
    known = [each for each in rows if not each.untested]
    if perfect := _PerfectPlay.of(known):
        return known, perfect
    known = [each for each in known if _PerfectPlay.of([each])]
    return known, _PerfectPlay.of(known)


def paytables(rows: Rows, flagged: Collection[str]) -> Iterator[PaytableHolds]:
    """A flagged machine may not be playing its paytable, so it says nothing of the players."""
    for paytable_id, own in grouped(rows, lambda each: each.named.paytable.id).items():
        given_up = low = high = None
        trusted = [each for each in own if not (each.asset in flagged or each.untested)]
        if perfect := _PerfectPlay.of(trusted):
            theirs, at_largest = holds(trusted), sum(each.coin_in * each.hold_at_largest for each in trusted)
            excess = (theirs.actual_win - at_largest) / theirs.coin_in
            most, least = (excess + perfect.hold - hold for hold in perfect.hold_range())
            if most > 0:  # Nobody plays better than perfectly, so otherwise the players were only lucky.
                given_up, low, high = max(excess, 0.0), max(least, 0.0), most
        yield PaytableHolds(
            **vars(holds(own)),
            paytable_id=paytable_id,
            name=own[0].named.paytable.name,
            machines=count_machines(own),
            given_up=given_up,
            given_up_low=low,
            given_up_high=high,
            method=_method(own),
        )


def groups(rows: Rows, by: str, value_of: Callable[[PlayedRow], str]) -> Iterator[GroupHolds]:
    for value, own in grouped(rows, value_of).items():
        yield GroupHolds(**vars(holds(own)), by=by, value=value, machines=count_machines(own))


def grouped(rows: Rows, key: Callable[[PlayedRow], str]) -> dict[str, list[PlayedRow]]:
    """In the order of the file."""
    found = defaultdict(list)
    for each in rows:
        found[key(each)].append(each)
    return found


def count_machines(rows: Rows) -> int:
    return len({row.asset for row in rows})


def _method(rows: Rows) -> str:
    return max((solved.method for each in rows for solved in each.deals), key=METHODS.index)


class _PerfectPlay(NamedTuple):
    """What some rows' deals would come to."""

    total: Total  # The players' result.
    staked: Fraction
    hold: float  # On average.

    @classmethod
    def of(cls, rows: Rows) -> "_PerfectPlay | None":
        """Of rows that can be tested. None if there are none, or an award is too large."""
        counts = Counter[tuple[SolvedBet, Any]]()
        for each in rows:
            counts.update({(solved, each.denomination): deals for solved, deals in each.deals.items() if deals})
        if not counts:
            return None
        parts, staked, won = list[Deals](), Fraction(0), 0.0
        for (solved, coin), deals in counts.items():
            parts += solved.deals(deals, coin)
            staked += (stake := deals * solved.stake * coin)
            won += solved.rtp * stake
        return cls(total, staked, 1 - won / staked) if (total := Total.of(parts)) else None

    def hold_range(self) -> tuple[float, float]:
        low, high = self.total.return_range(self.staked, CONFIDENCE)
        return 1 - high, 1 - low
