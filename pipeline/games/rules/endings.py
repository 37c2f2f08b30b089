"""All that can happen after the hold, as far as it is the same in many situations.

Late rules that are rolled once for the deal split it into *branches*. Within a branch each play draws and rolls on its
own, and ends in an *event*: a kind of hand, and how that play's rolls fell. An event has a win.

Some rules act once if they fire on any play: they move counters, or pay one prize for the deal. Call them *marks*. With
three plays from a pair, a deal may make trips on one and a full house on another, and so ends with a *set* of marks.
If one play makes only marks within a set with chance q, all three do with chance q cubed. Inclusion-exclusion then
gives the chance of exactly that set.

So all that matters about an outcome is its *traits*: its chance of each kind, and of each set. `batches.py` finds what
each is worth.
"""

import math
from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from functools import cached_property, lru_cache
from itertools import product
from typing import Any, NamedTuple

import numpy as np

from pipeline.engine.exact import Exact, Numbers
from pipeline.errors import InputError
from pipeline.games.odds import power
from pipeline.runtime.arrays import Floats, Ints

from .model import Model, PaysInForce
from .rule import ONE, ZERO, Rule

MOST_ENDINGS = 20_000  # Branches times events.
MOST_SETS = 2048


_NOISE = 4e-15  # What subtraction leaves of a chance that is 0.


class Fall(NamedTuple):
    """How one rule's dice fell. With arrays for fields, it is how every rule's did in each branch or event."""

    chance: Any
    fires: Any
    multiply: Any = ZERO
    prize: Any = ZERO


class Sets(NamedTuple):
    """The sets of marks that a deal can end with. An *atom* is one that a single play can."""

    members: Sequence[int]  # Each as a mask of rules. The empty one is first.
    within: Ints  # (atoms, sets) 1 if the atom is within the set
    exactly: Ints  # (sets, sets) takes the chances of lying within each set to those of being it
    joined: Ints  # (atoms, the sets of one play fewer, which are first) their union
    nested: Floats  # (atoms, atoms) 1 if the first is within the second
    unnested: Floats  # (atoms, atoms) takes their values to what each adds to the atoms within it


@lru_cache(maxsize=32)
def _sets(atoms: tuple[int, ...], plays: int) -> Sets:
    index_of, fewer = {0: 0}, [0]
    for _ in range(min(plays, len(atoms) + 1)):
        fewer = list(index_of)
        for members, atom in product(fewer, atoms):
            index_of.setdefault(members | atom, len(index_of))
        if len(index_of) > MOST_SETS:
            raise InputError(
                f"with {plays} plays, the rules with a `final` that move counters or pay once for the deal can fire in "
                f"more than {MOST_SETS:,} combinations, which is the limit. Merge some, or take fewer plays."
            )
    subsets = np.array([[part & ~whole == 0 for whole in index_of] for part in index_of], np.int64)
    joined = np.array([[index_of[members | atom] for members in fewer] for atom in atoms])
    within, exactly = subsets[joined[:, 0]], np.linalg.inv(subsets).round().astype(np.int64)
    nested = within[:, joined[:, 0]].astype(float)
    return Sets(list(index_of), within, exactly, joined, nested, np.linalg.inv(nested.T).round())


class Endings:
    """For the situations that have the same pays, plays and late rules."""

    def __init__(self, model: Model, paying: tuple[int, ...], plays: Fraction, late: tuple[int, ...]) -> None:
        self.model, self.paying, self.plays, self.late = model, paying, plays, late
        self.pays: PaysInForce = model.pays(paying)
        rules = [model.rules[number] for number in late]
        each_play = [model.rolls_for_each_play(rule) for rule in rules]
        unrolled, missed = [Fall(ONE, True)], [Fall(ONE, False)]
        for_deal = [unrolled if own else _falls(rule, False) for rule, own in zip(rules, each_play, strict=True)]
        for_play = [_falls(rule, True) if own else unrolled for rule, own in zip(rules, each_play, strict=True)]
        meets = [model.meets_final(number, self.pays) for number in late]
        by_kind = [
            [falls if met[kind] else missed for falls, met in zip(for_play, meets, strict=True)]
            for kind in range(len(self.pays.coins))
        ]
        if math.prod(map(len, for_deal)) * sum(math.prod(map(len, each)) for each in by_kind) > MOST_ENDINGS:
            widest = max(late, key=lambda number: len(model.rules[number].rolls))
            raise model.error(widest, f"with it, a draw can end in more ways than the limit of {MOST_ENDINGS:,}.")

        def side_by_side(ways: Sequence[Sequence[Fall]]) -> Fall:
            """Each field becomes an array (ways, late rules)."""
            return Fall(*model.numbers(ways).reshape(len(ways), -1, len(Fall._fields)).transpose(2, 0, 1))

        kinds, ways = zip(*((kind, way) for kind, each in enumerate(by_kind) for way in product(*each)), strict=True)
        branches, events = side_by_side(list(product(*for_deal))), side_by_side(ways)
        self.kind_of: Ints = np.array(kinds)
        self.branch_chances = branches.chance.prod(axis=1, initial=ONE)
        self.event_chances = events.chance.prod(axis=1, initial=ONE)  # Given the kind.
        # These three are (branches, events, late rules). A rule rolls in one of the two, and in the other it is
        # `unrolled`, which fires and adds nothing.
        self.fires = branches.fires[:, None] * events.fires > 0
        self.multiply = branches.multiply[:, None] + events.multiply
        self.prize = branches.prize[:, None] + events.prize

        marks = [
            (rule.has_moves or bool(rule.prize and not own)) << n
            for n, rule, own in zip(late, rules, each_play, strict=True)
        ]
        if any(marks) and plays.denominator > 1:
            number = next(n for n, rule in enumerate(model.rules) if rule.extra_plays and rule.extra_plays.is_mean)
            raise model.error(
                number, "another rule acts if any play fires it, so a mean is not enough for `extra_plays`."
            )
        masks = (self.fires * np.array(marks, object)).sum(axis=2)
        atoms, atom_of = np.unique(masks, return_inverse=True)
        self.atom_of: Ints = atom_of.reshape(masks.shape)  # (branches, events)
        self.sets = _sets(tuple(map(int, atoms)), math.ceil(plays))

    def by_kind(self, per_event: Any) -> Any:
        """(rows, events) -> (rows, kinds): the mean over each kind's events."""
        weighted = per_event * self.event_chances
        if len(self.kind_of) == len(self.pays.coins):  # No play rolls any dice.
            return weighted
        return np.add.reduceat(weighted, np.flatnonzero(np.diff(self.kind_of, prepend=-1)), axis=-1)

    # Shortlists drop the holds that lose at all prices within a box. If a flush moves a counter, its kind's price and
    # its set's rise together, and a box around both has corners that never occur. So for boxes the same worth is
    # written in other terms, which vary apart from each other. What a set adds is split three ways:
    #
    # - what each kind would add if it came alone, which joins that kind's own price;
    # - for each atom, a correction, as a deal in which two plays make a flush moves the counter only once;
    # - the little that is left, from two different atoms in one deal.
    #
    # The first two are the *main* traits. One atom may hold another: if any win resets a multiplier, a flush makes both
    # marks. The larger is then priced at only what it adds to the smaller.

    @cached_property
    def _plays_by_atom(self) -> Floats:
        """(kinds, atoms) how many plays would make each atom, if all ended in that kind."""
        return np.asarray(np.tensordot(self.branch_chances, self.atom_chances, 1) * self.plays, np.float64)

    @cached_property
    def _mixed(self) -> slice:
        """The sets that take two different atoms, which come last. Of the others, nothing is left."""
        return slice(int(self.sets.joined[:, 0].max()) + 1, None)

    @property
    def goes_by_kinds(self) -> bool:
        """With one play, or no marks, the other two terms are 0, and are left out."""
        return self.plays == 1 or len(self.sets.members) == 1

    @property
    def main_traits(self) -> int:
        return len(self.pays.coins) if self.goes_by_kinds else sum(self._plays_by_atom.shape)

    def traits_apart(self, kinds: Floats) -> Floats:
        """For boxes: the traits with the effects of the kinds taken out of those of the sets. See the comment above.

        (outcomes, kinds) -> (outcomes, kinds + atoms + mixed sets)
        """
        if self.goes_by_kinds:
            return kinds.astype(np.float32)
        sets = self.traits(kinds)[:, len(self.pays.coins) :]
        atoms = sets @ self.sets.within.T - kinds @ self._plays_by_atom @ self.sets.nested.T
        return np.column_stack([kinds, atoms, sets[:, self._mixed]]).astype(np.float32)

    def prices_apart(self, prices: Floats) -> Floats:
        """They count from the first kind and the first set, which takes the same from every worth."""
        kinds, sets = np.vsplit(prices.T, [len(self.pays.coins)])  # They are laid out trait by trait.
        of_atoms = sets[self.sets.joined[:, 0]] - sets[0]
        alone = kinds + self._plays_by_atom @ of_atoms
        if self.goes_by_kinds:
            return np.asarray(alone - alone[0], np.float32).T
        added, mixed = self.sets.unnested @ of_atoms, sets[self._mixed]
        apart = np.empty((self.main_traits + len(mixed), len(prices)), np.float32)
        apart[: self.main_traits] = np.vstack([alone - alone[0], added])
        atoms_in = np.insert(self.sets.within.T[self._mixed], 0, 1, axis=1).astype(float)  # The first set is in all.
        np.subtract(mixed, atoms_in @ np.vstack([sets[0], added]), out=apart[self.main_traits :], casting="same_kind")
        return apart.T

    @cached_property
    def atom_chances(self) -> Any:
        """(branches, kinds, atoms) the chance that a play of that kind makes just those marks."""
        atoms = np.arange(len(self.sets.within))[:, None]
        return np.array([self.by_kind((own == atoms).astype(np.int64)).T for own in self.atom_of])

    @cached_property
    def signature(self) -> tuple[Any, ...]:
        """Endings with the same one give outcomes the same traits."""
        if len(self.sets.members) == 1:
            return ()
        return self.plays, *(
            each.astype(float).tobytes() for each in (self.branch_chances, self.atom_chances, self.sets.within)
        )

    @property
    def signature_apart(self) -> tuple[Any, ...]:
        """The same, for the traits of boxes."""
        return () if self.goes_by_kinds else self.signature

    def set_chances(self, kinds: Numbers, branch: int, plays: int) -> Numbers:
        """From the chances of the kinds (outcomes, kinds), those of the sets (outcomes, sets) after so many plays.

        All the plays stay within a set with the chance that one does, to that power. `exactly` then takes away the
        chances of its smaller sets.
        """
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
        """Each outcome's chance of each kind on one play, and of each set on all: (outcomes, kinds + sets)."""
        if not self.signature:
            return np.column_stack([kinds, np.ones(len(kinds))])
        branches = enumerate(self.branch_chances.astype(float))
        sets = sum(chance * self.set_chances(kinds, n, int(self.plays)) for n, chance in branches)
        return np.column_stack([kinds, sets])


def _falls(rule: Rule, with_prizes: bool) -> list[Fall]:
    """A prize that is paid once for the deal goes with the set of marks instead."""
    rolls = (rule if with_prizes else replace(rule, prize=None)).rolls
    falls = [Fall(rule.chance * roll.chance, True, roll.multiply, roll.prize) for roll in rolls]
    return falls if rule.chance == 1 else [Fall(1 - rule.chance, False), *falls]
