"""What a deal wins and where it leads, for many situations at once.

Hot Roll has twelve situations: no roll, and 2 to 12. In each the draw can end in the same ways, and only the
multiplier differs. So they make one *batch*, with one `Endings`, and every array here has a row for each of them.

Hold Jh Js with 7 rolled, at three plays. A play that ends in two pair wins 10 coins times 7, and there are three plays,
so the chance of two pair has a *price* of 210 coins. A set of marks has a price too: the prizes that it pays, and the
value of the state that it leads to. The hold's worth is its traits times these prices.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property, lru_cache
from itertools import groupby, product
from typing import Any, NamedTuple, cast

import numpy as np

from pipeline.engine.exact import Exact, Numbers
from pipeline.engine.shortlist import distinct_rows
from pipeline.runtime.arrays import Bools, Floats, Ints

from .endings import MOST_ENDINGS, Endings
from .model import Model
from .rule import EXTRA_PLAYS, MULTIPLY, ONE, PRIZE, Table, as_fraction, table_of
from .situations import Situations, by_pattern

Term = tuple[Any, Numbers]  # A sum of products: amounts (rows, n), and chances (outcomes, n).
Weigh = Callable[[Term, Term | None], Any]  # Gives the mean of one term, or of the product of two.


class DealPrize(NamedTuple):
    """One that is paid once for the deal, however many plays meet its rule."""

    is_paid: Bools  # (rows, sets)
    showing: Any  # (rows,) the coins that are known at the hold,
    table: Table  # and those that are rolled after it.
    means: Any  # (rows,) of the two together
    variance: Any


class Origins(NamedTuple):
    """The situations that a batch's rows stand for. Each array has one entry for each of those."""

    start: Ints
    chance: Floats  # It multiplies that of its row.
    row: Ints

    def total(self, by_start: Floats) -> Floats:
        """(rows,) the sum of these over each row's situations, by chance."""
        return np.asarray(np.bincount(self.row, by_start[self.start] * self.chance), np.float64)

    def moments(self, by_start: Floats, chances: Floats) -> tuple[Floats, Floats]:
        """(rows,) their mean and their variance, where the starts have these chances, none of which is 0."""
        weights, own = chances[self.start] * self.chance, by_start[self.start]
        weights /= np.bincount(self.row, weights)[self.row]
        means = np.bincount(self.row, weights * own)
        return cast(tuple[Floats, Floats], (means, np.bincount(self.row, weights * (own - means[self.row]) ** 2)))


@dataclass(frozen=True)
class Batch:
    """Some of a group's situations, which share their endings. Arrays have a row for each."""

    indexes: Ints  # Where they stand among the group's.
    rows: Situations
    endings: Endings
    is_gross: bool = False  # Taxes and tips are left out, even if the paytable counts them.
    merged_from: Origins | None = None

    @property
    def model(self) -> Model:
        return self.endings.model

    def only(self, rows: Ints) -> "Batch":
        return Batch(self.indexes[rows], self.rows.take(rows), self.endings)

    def merged(self) -> "Batch":
        """With one row for each state at the hold, unless those in one state differ in some other way.

        A dealt flush that raises three ladders takes up to eight states to the one in which all three are at the top.
        """
        _, firsts, row = np.unique(self.rows.state, return_index=True, return_inverse=True)
        if len(firsts) == len(row):
            return self
        rows = self.rows.take(firsts)
        if not (
            np.array_equal(rows.fired[row], self.rows.fired) and np.array_equal(rows.amounts[row], self.rows.amounts)
        ):
            return self
        origins = Origins(self.rows.start, self.rows.chance, row)
        return Batch(self.indexes[firsts], rows._replace(chance=np.ones(len(firsts))), self.endings, False, origins)

    @property
    def origins(self) -> Origins:
        return self.merged_from or Origins(self.rows.start, np.ones(len(self.indexes)), np.arange(len(self.indexes)))

    @cached_property
    def fired(self) -> list[int]:
        """The rules that fired, or may yet, in any row."""
        return np.flatnonzero(self.rows.fired.any(axis=0)).tolist()

    def multipliers(self, numbers: Sequence[int]) -> Any:
        """(rows, branches, events) by these rules. An axis along which nothing varies has length 1."""
        adds, total, is_multiplied = self.model.settings.adds_multipliers, self.model.numbers([[[ONE]]]), False
        for number in (number for number in numbers if self.model.rules[number].multiply):
            fires, times = self.amounts(number, MULTIPLY)
            total = np.where(fires, total * is_multiplied + times if adds else total * times, total)
            is_multiplied = is_multiplied | fires
        return total

    @cached_property
    def factors(self) -> Floats:
        """(rows,) the plays, times the multiplier that shows before the hold."""
        early = [number for number in self.fired if number not in self.endings.late]
        return np.broadcast_to(
            self.multipliers(early)[:, 0, 0].astype(float) * float(self.endings.plays), len(self.indexes)
        )

    @cached_property
    def alike(self) -> tuple[Ints, Ints]:
        """One row of each set that must hold alike, and which of those stands for each row.

        A wheel spun on the deal adds its prize to every hold, and so changes none, unless the win is taxed.
        """
        rows, model = self.rows, self.model
        if model.is_exact or model.paytable.is_net:
            return np.arange(len(rows.state)), np.arange(len(rows.state))
        telling = [number for number in self.fired if number in model.late or model.rules[number].multiply]
        amounts = rows.amounts[:, telling].reshape(len(rows.state), -1)
        _, which = distinct_rows(np.column_stack([rows.state, rows.fired[:, telling], amounts]))
        return np.unique(which, return_index=True)[1], which

    def amounts(self, number: int, which: int) -> tuple[Any, Any]:
        """Where a rule fires, and its multiplier or prize there, in the same form."""
        fires, amounts = self.rows.fired[:, number, None, None], self.rows.amounts[:, number, which, None, None]
        if number not in self.endings.late:
            return fires, amounts
        column, rolled = self.endings.late.index(number), (self.endings.multiply, self.endings.prize)[which]
        return fires & self.endings.fires[:, :, column], amounts + rolled[:, :, column]

    def wins_by(self, numbers: Sequence[int]) -> Any:
        """(rows, branches, events) one play's win, if only these rules did anything."""
        model, endings = self.model, self.endings
        pays = model.pays(tuple(number for number in endings.paying if number in numbers))
        wins = model.numbers(pays.coins)[endings.kind_of] * self.multipliers(numbers)
        for number in numbers:
            rule = model.rules[number]
            if rule.prize and (rule.is_per_play or model.is_single):
                wins = wins + np.multiply(*self.amounts(number, PRIZE))
        return np.broadcast_to(wins, (len(self.indexes), *endings.atom_of.shape))

    @cached_property
    def face_wins(self) -> Any:
        """(rows, branches, events) one play's win, before taxes and tips."""
        return self.wins_by(self.fired)

    @cached_property
    def wins(self) -> Any:
        """What the player keeps. Taxes go by the deal's total, which this is only if there is one play."""
        paytable = self.model.paytable
        if self.is_gross or not (paytable.is_net and paytable.money and self.model.is_single):
            return self.face_wins
        amounts, which = np.unique(self.face_wins, return_inverse=True)
        kept = [paytable.money.kept(Fraction(amount).limit_denominator(10**9)) for amount in amounts.tolist()]
        return self.model.numbers(kept)[which].reshape(self.face_wins.shape)

    def mean_by_kind(self, wins: Any) -> Any:
        """(rows, branches, events) -> (rows, kinds)"""
        return self.endings.by_kind(np.einsum("rbe,b->re", wins, self.endings.branch_chances))

    def plays_by(self, numbers: Sequence[int]) -> Any:
        """(rows,) with the extra plays that these rules give."""
        extra = self.rows.amounts[:, numbers, EXTRA_PLAYS] * self.rows.fired[:, numbers]
        return self.model.bet.plays + extra.sum(axis=1)

    @cached_property
    def deal_prizes(self) -> dict[int, DealPrize]:
        """By the number of the rule. With one play there are none, as every prize is then part of that play's win."""
        prizes = {}
        for number in () if self.model.is_single else self.fired:
            rule, is_late = self.model.rules[number], number in self.endings.late
            if rule.prize and not rule.is_per_play:
                table, showing = table_of(rule.prize if is_late else None), self.rows.amounts[:, number, PRIZE]
                coins, chances = self.model.numbers(table).T
                mean = coins @ chances
                in_set = [not is_late or marks >> number & 1 > 0 for marks in self.endings.sets.members]
                is_paid = np.outer(self.rows.fired[:, number], in_set)
                prizes[number] = DealPrize(is_paid, showing, table, showing + mean, (coins - mean) ** 2 @ chances)
        return prizes

    @cached_property
    def set_prizes(self) -> tuple[Any, Any]:
        """(rows, sets) the mean and the variance of all those prizes."""
        means, variances = np.zeros((2, len(self.indexes), len(self.endings.sets.members)), self.rows.chance.dtype)
        for prize in self.deal_prizes.values():
            means, variances = means + prize.is_paid * prize.means[:, None], variances + prize.is_paid * prize.variance
        return means, variances

    @cached_property
    def ways_on(self) -> list[tuple[int, float, Ints]]:
        """Each way to the next state: the index of a set of marks, its chance given that set, and the code (rows,).

        The rules move the counters one after another. A way splits where one sets a counter by a table of chances.
        """
        members, after = self.endings.sets.members, {0: [(1.0, self.rows.state)]}  # By the rules that have moved them.
        for number in self.endings.late:
            rule, fired, bit = self.model.rules[number], self.rows.fired[:, number], 1 << number
            fired_in_all = fired.all()
            for earlier in {marks % bit for marks in members if marks & bit}:
                if len(after[earlier]) * len(rule.moves) > MOST_ENDINGS:
                    raise self.model.error(
                        number, f"with it, the counters can move in over {MOST_ENDINGS:,} ways at once."
                    )
                ways = after[earlier + bit] = []
                for (chance, codes), (its_chance, moves) in product(after[earlier], rule.moves):
                    moved = self.model.after(moves).take(codes)
                    ways.append((chance * float(its_chance), moved if fired_in_all else np.where(fired, moved, codes)))
        return [(index, *way) for index, marks in enumerate(members) for way in after[marks]]

    def next_values(self, values: Floats, out: Floats | None = None) -> Floats:
        """(rows, sets) the mean value of the next state, given that of every code. `out` is room for its transpose."""
        means = np.empty((len(self.endings.sets.members), len(self.indexes))) if out is None else out
        for index, ways in groupby(self.ways_on, lambda way: way[0]):
            if len(own := list(ways)) == 1:
                values.take(own[0][2], out=means[index], mode="clip")  # No code is clipped, but checking is slow.
            else:
                means[index] = sum(chance * values.take(codes) for _, chance, codes in own)
        return means.T

    def prices(self, values: Floats) -> Floats:
        """(rows, traits) given the value of every code. In memory they lie trait by trait, which later sums need."""
        kinds = len(self.endings.pays.coins)
        prices = np.empty((kinds + len(self.endings.sets.members), len(self.indexes)))
        prices[:kinds] = self.mean_by_kind(self.wins).astype(float).T * float(self.endings.plays)
        self.next_values(values, prices[kinds:])
        if self.deal_prizes:
            prices[kinds:] += self.set_prizes[0].astype(float).T
        return prices.T

    def moments(self, kinds: Numbers, weigh: Weigh | None = None, extras: tuple[Any, Any] | None = None) -> "Moments":
        """The mean and the mean square of the deal's whole win, for outcomes with these chances (outcomes, kinds).

        At three plays that win a, b and c, with an extra e for the deal, the square of the whole is

            3 of (a * a)  +  6 of (a * b)  +  e * e  +  6 of (a * e)

        Within a branch the plays are independent, so a * b is a mean squared. But e depends on the marks of all the
        plays, so a * e is split by the marks that a's own play makes, and joined with those of the two others.

        `extras` has the mean and the variance (rows, sets) of e: by default, of the prizes. `weigh` may add rows and
        outcomes up as it goes, which saves an array of them all.
        """
        endings, (extra, extra_variance), weigh = self.endings, extras or self.set_prizes, weigh or _one_by_one
        plays = endings.plays if isinstance(kinds, Exact) else float(endings.plays)
        own = weigh((self.mean_by_kind(self.wins**2), kinds), None)
        mean, paired, with_extra = weigh((self.mean_by_kind(self.wins), kinds), None) * plays, 0, 0
        for branch, chance in enumerate(endings.branch_chances):
            wins = self.wins[:, branch]
            one = endings.by_kind(wins), kinds
            paired = paired + weigh(one, one) * chance
            if extra.any():
                all_plays, others = (endings.set_chances(kinds, branch, math.ceil(plays) - n) for n in (0, 1))
                occur = _occur(all_plays)  # From a pat hand, few sets do.
                means, variances, all_plays = extra[:, occur], extra_variance[:, occur], all_plays[:, occur]
                mean = mean + weigh((means, all_plays), None) * chance
                with_extra = with_extra + weigh((means**2 + variances, all_plays), None) * chance
                # One play's win, times what its own marks add together with those of the other plays.
                of_others = np.flatnonzero(_occur(others)[: endings.sets.joined.shape[1]])
                others = others[:, of_others]
                for atom, unions in enumerate(endings.sets.joined):
                    its_wins = endings.by_kind(wins * (endings.atom_of[branch] == atom))
                    if len(won := np.flatnonzero((its_wins != 0).any(axis=0) & _occur(kinds))):
                        both = weigh((its_wins[:, won], kinds[:, won]), (extra[:, unions[of_others]], others))
                        with_extra = with_extra + both * (2 * plays * chance)
        return Moments(mean, own * plays + paired * (plays * (plays - 1)) + with_extra, own, paired)


def _occur(chances: Numbers) -> Bools:
    """(outcomes, n) -> (n,) some outcome has a chance of it."""
    return np.asarray(((chances.numerators if isinstance(chances, Exact) else chances) != 0).any(axis=0))


def _one_by_one(first: Term, second: Term | None) -> Numbers:
    """(rows, outcomes)"""
    return first[0] @ first[1].T * (second[0] @ second[1].T if second else 1)


class Moments(NamedTuple):
    """Means: by default, for each row and outcome."""

    win: Numbers
    square: Numbers
    own: Numbers  # Of one play's win, squared.
    paired: Numbers  # Of the product of two plays' wins.


def batches(model: Model, rows: Situations) -> Iterator[Batch]:
    """The situations, sorted by what their endings depend on: the pays in force, the plays and the late rules.

    Late rules that roll dice are kept apart, since their rolls would multiply even if they never met.
    """
    rolling = [number for number in model.late if model.rules[number].is_random or len(model.rules[number].moves) > 1]
    extra_plays = (rows.amounts[:, :, EXTRA_PLAYS] * rows.fired).sum(axis=1)
    counts, count_of = np.unique(extra_plays, return_inverse=True)
    for fired, indexes in by_pattern(rows.fired, [*model.paying, *rolling], count_of):
        some = rows if len(indexes) == len(rows.start) else rows.take(indexes)
        plays = model.bet.plays + as_fraction(counts.tolist()[count_of[indexes[0]]])
        allowed = tuple(number for number in model.late if some.fired[:, number].any())
        yield Batch(indexes, some, _endings(model, tuple(n for n in fired if n in model.paying), plays, allowed))


_endings = lru_cache(maxsize=256)(Endings)
