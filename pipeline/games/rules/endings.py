"""All that can happen after the hold, and so what an outcome is worth.

Late rules that are rolled once for the deal split it into *branches*. Within a branch each play draws and rolls on its
own, and ends in an *event*: a kind of hand, and how that play's rolls fell. An event has a win.

Some rules act once if they fire on any play: they move counters, or pay one prize for the deal. Call them *marks*. With
three plays from a pair, a deal may make trips on one and a full house on another, and so ends with a *set* of marks.
If one play makes only marks within a set with chance q, all three do with chance q cubed. Inclusion-exclusion then
gives the chance of exactly that set.

So an outcome's worth is a sum of *traits* times prices: its chance of each kind, and of each set.
"""

import functools
import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import product
from typing import Any, NamedTuple

import numpy as np

from pipeline.engine.exact import Exact, Numbers
from pipeline.errors import InputError
from pipeline.games.odds import power
from pipeline.games.rules.model import Model, PaysInForce
from pipeline.games.rules.rule import Amount, Rule
from pipeline.games.rules.situations import EXTRA_PLAYS, MULTIPLY, PRIZE, Situations, by_pattern, paying_rules
from pipeline.runtime.arrays import Bools, Floats, Ints

MOST_ENDINGS = 20_000  # Branches times events.
MOST_SETS = 2048

Term = tuple[Any, Numbers]  # Prices (rows, n), and features (outcomes, n).
Weigh = Callable[[Term, Term | None], Any]  # Of one term, or of the product of two.

_NOISE = 4e-15  # What subtraction leaves of a chance that is 0.
_ZERO, _ONE = Fraction(0), Fraction(1)


class Fall(NamedTuple):
    """How one rule's dice fell."""

    chance: Fraction
    fires: bool
    multiply: Fraction = _ZERO
    prize: Fraction = _ZERO


class Sets(NamedTuple):
    """The sets of marks that a deal can end with. An *atom* is one that a single play can."""

    members: Sequence[int]  # Each as a mask of rules. The empty one is first.
    within: Ints  # (atoms, sets) 1 if the atom is within the set
    exactly: Ints  # (sets, sets) takes the chances of lying within each set to those of being it
    joined: Ints  # (atoms, the sets of one play fewer, which are first) their union


@functools.lru_cache(maxsize=32)
def _sets(atoms: tuple[int, ...], plays: int) -> Sets:
    place, fewer = {0: 0}, [0]
    for _ in range(min(plays, len(atoms) + 1)):
        fewer = list(place)
        for members, atom in product(fewer, atoms):
            place.setdefault(members | atom, len(place))
        if len(place) > MOST_SETS:
            raise InputError(
                f"with {plays} plays, the rules with a `final` that move counters or pay once for the deal can fire in "
                f"more than {MOST_SETS:,} combinations, which is the limit. Merge some, or take fewer plays."
            )
    subsets = np.array([[part & ~whole == 0 for whole in place] for part in place], np.int64)
    joined = np.array([[place[members | atom] for members in fewer] for atom in atoms])
    return Sets(list(place), subsets[joined[:, 0]], np.linalg.inv(subsets).round().astype(np.int64), joined)


class Endings:
    """For the situations that have the same pays, plays and late rules."""

    def __init__(self, model: Model, paying: tuple[int, ...], plays: Fraction, late: tuple[int, ...]) -> None:
        self.model, self.paying, self.plays, self.late = model, paying, plays, late
        self.pays: PaysInForce = model.pays(paying)
        rules = [model.rules[number] for number in late]
        each_play = [model.rolls_for_each_play(rule) for rule in rules]
        unrolled, missed = [Fall(_ONE, True)], [Fall(_ONE, False)]
        for_deal = [unrolled if own else _falls(rule, False) for rule, own in zip(rules, each_play, strict=True)]
        for_play = [_falls(rule, True) if own else unrolled for rule, own in zip(rules, each_play, strict=True)]
        meets = [model.meets_final(number, self.pays) for number in late]
        by_kind = [
            [falls if met[kind] else missed for falls, met in zip(for_play, meets, strict=True)]
            for kind in range(len(self.pays.coins))
        ]
        if math.prod(map(len, for_deal)) * sum(math.prod(map(len, each)) for each in by_kind) > MOST_ENDINGS:
            rule = max(rules, key=lambda rule: len(rule.rolls))
            raise model.error(rule, f"with it, a draw can end in more ways than the limit of {MOST_ENDINGS:,}.")
        branches = list(product(*for_deal))
        events = [(kind, falls) for kind, each in enumerate(by_kind) for falls in product(*each)]
        self.kind_of: Ints = np.array([kind for kind, _ in events])
        self.branch_chances = model.numbers(list(map(_chance, branches)))
        self.event_chances = model.numbers([_chance(falls) for _, falls in events])  # Given the kind.

        def falls_of(field: str, dtype: Any) -> tuple[Any, Any]:
            of_branches = np.array([[getattr(fall, field) for fall in falls] for falls in branches], dtype)
            return of_branches[:, None], np.array(
                [[getattr(fall, field) for fall in each] for _, each in events], dtype
            )

        # These three are (branches, events, late rules).
        self.fires = np.logical_and(*falls_of("fires", np.bool_))
        self.multiply = np.add(*falls_of("multiply", self.event_chances.dtype))
        self.prize = np.add(*falls_of("prize", self.event_chances.dtype))

        self.deal_prizes = [n for n, rule, own in zip(late, rules, each_play, strict=True) if rule.prize and not own]
        marks = [1 << n if rule.has_moves or n in self.deal_prizes else 0 for n, rule in zip(late, rules, strict=True)]
        if any(marks) and plays.denominator > 1:
            rule = next(rule for rule in model.rules if rule.extra_plays and rule.extra_plays.is_mean)
            raise model.error(
                rule, "another rule acts if any play fires it, so a mean is not enough for `extra_plays`."
            )
        masks = self.fires.astype(object) @ np.array(marks, object) if late else np.zeros(self.fires.shape[:2], int)
        atoms, atom_of = np.unique(masks, return_inverse=True)
        self.atom_of: Ints = atom_of.reshape(masks.shape)  # (branches, events)
        self.sets = _sets(tuple(map(int, atoms)), math.ceil(plays))

    def by_kind(self, per_event: Any) -> Any:
        """(rows, events) -> (rows, kinds): the mean over each kind's events."""
        return np.add.reduceat(
            per_event * self.event_chances, np.flatnonzero(np.diff(self.kind_of, prepend=-1)), axis=-1
        )

    # A box loses least where prices vary apart from each other. So for boxes, what a set adds is split three ways: what
    # each kind would add on its own, a correction for each atom, which a deal counts only once, and the little left.

    @functools.cached_property
    def _plays_by_atom(self) -> Floats:
        """(kinds, atoms)"""
        return np.asarray(np.tensordot(self.branch_chances, self.atom_chances, 1) * self.plays, np.float64)

    @property
    def main_traits(self) -> int:
        return sum(self._plays_by_atom.shape)

    def traits_apart(self, traits: Floats) -> Floats:
        kinds, sets = np.hsplit(traits, [len(self.pays.coins)])
        return np.column_stack([kinds, sets @ self.sets.within.T - kinds @ self._plays_by_atom, sets]).astype(
            np.float32
        )

    def prices_apart(self, prices: Floats) -> Floats:
        """They count from the first kind and the first set, which takes the same from every worth."""
        kinds, sets = np.vsplit(prices.T, [len(self.pays.coins)])  # They are laid out trait by trait.
        apart = np.empty((self.main_traits + len(sets), len(prices)), np.float32)
        own_kinds, atoms, left = np.vsplit(apart, [len(kinds), self.main_traits])
        np.subtract(sets, sets[0], out=left, casting="same_kind")
        atoms[:] = left[self.sets.joined[:, 0]]
        alone = kinds + self._plays_by_atom @ (sets[self.sets.joined[:, 0]] - sets[0])
        own_kinds[:] = alone - alone[0]
        left -= self.sets.within.T.astype(np.float32) @ atoms
        return apart.T

    @functools.cached_property
    def atom_chances(self) -> Any:
        """(branches, kinds, atoms)"""
        atoms = np.arange(len(self.sets.within))[:, None]
        return np.array([self.by_kind((own == atoms).astype(np.int64)).T for own in self.atom_of])

    @functools.cached_property
    def signature(self) -> tuple[Any, ...]:
        """Endings with the same one give outcomes the same traits."""
        if len(self.sets.members) == 1:
            return ()
        return self.plays, *(
            each.astype(float).tobytes() for each in (self.branch_chances, self.atom_chances, self.sets.within)
        )

    def set_chances(self, kinds: Numbers, branch: int, plays: int) -> Numbers:
        """From the chances of the kinds (outcomes, kinds), those of the sets (outcomes, sets) after so many plays."""
        if isinstance(kinds, Exact):
            return (kinds @ (self.atom_chances[branch] @ self.sets.within)) ** plays @ self.sets.exactly
        atoms = kinds @ self.atom_chances[branch].astype(float)
        if plays == 1:  # With no subtraction, the rarest keep their digits.
            return atoms @ np.equal.outer(self.sets.joined[:, 0], range(len(self.sets.members))).astype(float)
        within = atoms @ self.sets.within.astype(float)
        chances = (power(within, plays) if plays else np.ones_like(within)) @ self.sets.exactly.astype(float)
        chances[chances < _NOISE] = 0
        return chances

    def traits(self, kinds: Floats) -> Floats:
        """(outcomes, kinds + sets)"""
        if not self.signature:
            return np.column_stack([kinds, np.ones(len(kinds))])
        branches = enumerate(self.branch_chances.astype(float))
        sets = sum(chance * self.set_chances(kinds, n, int(self.plays)) for n, chance in branches)
        return np.column_stack([kinds, sets])


def _falls(rule: Rule, with_prizes: bool) -> list[Fall]:
    """A prize that is paid once for the deal goes with the set of marks instead."""
    multiplies, prizes = (_chances(amount) for amount in (rule.multiply, rule.prize if with_prizes else None))
    falls = [Fall(rule.chance * a * b, True, times, prize) for times, a in multiplies for prize, b in prizes]
    return falls if rule.chance == 1 else [Fall(1 - rule.chance, False), *falls]


def _chances(amount: Amount | None) -> Sequence[tuple[Fraction, Fraction]]:
    return amount.chances if amount and amount.chances else [(_ZERO, _ONE)]


def _chance(falls: Sequence[Fall]) -> Fraction:
    return math.prod((fall.chance for fall in falls), start=_ONE)


@dataclass(frozen=True)
class Batch:
    """Some of a group's situations, which share their endings. Arrays have a row for each."""

    places: Ints  # Where they stand among the group's.
    rows: Situations
    endings: Endings
    is_gross: bool = False  # Taxes and tips are left out, even if the paytable counts them.

    @property
    def model(self) -> Model:
        return self.endings.model

    @functools.cached_property
    def fired(self) -> list[int]:
        """The rules that fired, or may yet, in any row."""
        return list(np.flatnonzero(self.rows.fired.any(axis=0)).tolist())

    def multipliers(self, numbers: Sequence[int]) -> Any:
        """(rows, branches, events) by these rules. An axis along which nothing varies has length 1."""
        adds, total, is_multiplied = self.model.settings.adds_multipliers, self.model.numbers([[[_ONE]]]), False
        for number in (number for number in numbers if self.model.rules[number].multiply):
            fires, times = self.amounts(number, MULTIPLY)
            total = np.where(fires, total * is_multiplied + times if adds else total * times, total)
            is_multiplied = is_multiplied | fires
        return total

    @functools.cached_property
    def factors(self) -> Floats:
        """(rows,) the plays, times the multiplier that shows before the hold."""
        early = [number for number in self.fired if number not in self.endings.late]
        return np.broadcast_to(
            self.multipliers(early)[:, 0, 0].astype(float) * float(self.endings.plays), len(self.places)
        )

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
        return np.broadcast_to(wins, (len(self.places), *endings.atom_of.shape))

    @functools.cached_property
    def face_wins(self) -> Any:
        return self.wins_by(self.fired)

    @functools.cached_property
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
        return self.endings.by_kind(np.tensordot(wins, self.endings.branch_chances, (1, 0)))

    def plays_by(self, numbers: Sequence[int]) -> Any:
        return self.model.bet.plays + (self.rows.amounts * self.rows.fired[:, :, None])[:, numbers, EXTRA_PLAYS].sum(
            axis=1
        )

    @functools.cached_property
    def deal_prizes(self) -> dict[int, tuple[Any, Any, Any]]:
        """For each rule that pays once for the deal: where it does (rows, sets), its mean (rows,) and its variance."""
        prizes = {}
        for number in () if self.model.is_single else self.fired:
            rule, is_late = self.model.rules[number], number in self.endings.late
            if rule.prize and not rule.is_per_play:
                chances = _chances(rule.prize if is_late else None)
                mean, square = (sum(value**power * chance for value, chance in chances) for power in (1, 2))
                in_set = np.array([not is_late or members >> number & 1 > 0 for members in self.endings.sets.members])
                mean, variance = self.model.numbers([mean, square - mean**2])
                pays = np.outer(self.rows.fired[:, number], in_set)
                prizes[number] = pays, self.rows.amounts[:, number, PRIZE] + mean, variance
        return prizes

    @functools.cached_property
    def set_prizes(self) -> tuple[Any, Any]:
        """(rows, sets) the mean and the variance of all those prizes."""
        means, variances = np.zeros((2, len(self.places), len(self.endings.sets.members)), self.rows.chance.dtype)
        for pays, mean, variance in self.deal_prizes.values():
            means, variances = means + pays * mean[:, None], variances + pays * variance
        return means, variances

    @functools.cached_property
    def ways_on(self) -> list[tuple[int, float, Ints]]:
        """Each way to the next state: the set of marks, its chance given that set, and the code (rows,)."""
        known: dict[int, list[tuple[float, Ints]]] = {0: [(1, self.rows.state)]}
        members = enumerate(self.endings.sets.members)
        return [(place, *way) for place, marks in members for way in self._ways_after(marks, known)]

    def _ways_after(self, marks: int, known: dict[int, list[tuple[float, Ints]]]) -> list[tuple[float, Ints]]:
        """The last of these rules moves the counters on from wherever the others leave them."""
        if marks not in known:
            last = marks.bit_length() - 1
            rule, before = self.model.rules[last], self._ways_after(marks - (1 << last), known)
            if len(before) * len(rule.moves) > MOST_ENDINGS:
                raise self.model.error(rule, f"with it, the counters can move in over {MOST_ENDINGS:,} ways at once.")
            known[marks] = []
            for (chance, codes), (its_chance, moves) in product(before, rule.moves):
                moved = self.model.after(moves).take(codes)
                if not self._fired_in_all[last]:
                    moved = np.where(self.rows.fired[:, last], moved, codes)
                known[marks].append((chance * float(its_chance), moved))
        return known[marks]

    @functools.cached_property
    def _fired_in_all(self) -> Bools:
        return np.asarray(self.rows.fired.all(axis=0))

    def next_values(self, values: Floats) -> Floats:
        """(rows, sets) the mean value of the next state, given that of every code."""
        means = np.zeros((len(self.endings.sets.members), len(self.places)))
        for place, chance, codes in self.ways_on:
            means[place] += values.take(codes) if chance == 1 else chance * values.take(codes)
        return means.T

    def moments(self, kinds: Numbers, weigh: Weigh | None = None, extras: tuple[Any, Any] | None = None) -> "Moments":
        """Of the deal's whole win, for outcomes with these chances (outcomes, kinds).

        `extras` has the mean and the variance (rows, sets) of what each set adds: by default, its prizes.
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
                mean = mean + weigh((extra, all_plays), None) * chance
                with_extra = with_extra + weigh((extra**2 + extra_variance, all_plays), None) * chance
                # One play's win, times what its own marks add together with those of the other plays.
                others = others[:, : endings.sets.joined.shape[1]]
                for atom, unions in enumerate(endings.sets.joined):
                    its_wins = endings.by_kind(wins * (endings.atom_of[branch] == atom))
                    if len(won := np.flatnonzero((its_wins != 0).any(axis=0))):
                        both = weigh((its_wins[:, won], kinds[:, won]), (extra[:, unions], others))
                        with_extra = with_extra + both * (2 * plays * chance)
        return Moments(mean, own * plays + paired * (plays * (plays - 1)) + with_extra, own, paired)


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
    """Late rules that roll dice are kept apart, since their rolls would multiply even if they never met."""
    late = [number for number, rule in enumerate(model.rules) if model.is_late(rule)]
    rolling = [number for number in late if model.rules[number].is_random or len(model.rules[number].moves) > 1]
    extra_plays = (rows.amounts[:, :, EXTRA_PLAYS] * rows.fired).sum(axis=1)
    counts, count_of = np.unique(extra_plays, return_inverse=True)
    paying = paying_rules(model)
    for fired, places in by_pattern(rows.fired, [*paying, *rolling], count_of):
        some = rows if len(places) == len(rows.start) else rows.take(places)
        plays = model.bet.plays + Fraction(counts[count_of[places[0]]]).limit_denominator(10**8)
        allowed = tuple(number for number in late if some.fired[:, number].any())
        yield Batch(places, some, _endings(model, tuple(n for n in fired if n in paying), plays, allowed))


_endings = functools.lru_cache(maxsize=256)(Endings)
