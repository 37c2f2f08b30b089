"""A bet on a game of rules, in the terms that the solver uses. Every amount is in coins.

A rule is known by its *number*, its index in `Model.rules`. Hot Roll's dice are an *early* rule, since the player sees
them before holding. Wheel Poker's spin on four of a kind is a *late* one, since it waits for the draw. Early rules make
situations, in each of which the hold may differ. Late rules make endings, which a hold only makes more or less likely.
"""

import functools
import re
from collections.abc import Sequence
from fractions import Fraction
from functools import cached_property, lru_cache
from typing import Any, NamedTuple, cast

import numpy as np

from pipeline.engine.pricing import price
from pipeline.errors import InputError, about, quoted
from pipeline.games.settings import spread
from pipeline.games.variant import Bet
from pipeline.paytable.model import MAX_COINS
from pipeline.runtime.arrays import Bools, Ints

from .hands import CardTest, Scorer, SortedHands, Test, kinds_of, sort_hands
from .rule import Move, Rule
from .variant import GameOfRules

Opening = Sequence[tuple[int, Fraction]]  # The codes that a session may start in, with their chances.


class PaysInForce(NamedTuple):
    """Those in force on one deal."""

    by_line: Sequence[Fraction]  # For each coin bet.
    line_of: Sequence[int]  # For each kind. "Nothing" follows the last line.
    coins: Sequence[Fraction]  # For each kind.

    def count_lines(self, by_kind: Ints) -> Ints:
        """(n, kinds) -> (n, lines)"""
        return np.asarray(by_kind @ np.equal.outer(self.line_of, range(len(self.by_line) + 1)))


class Model:
    """`rules` may replace the bet's own, to ask what a deal is worth once a roll is known."""

    def __init__(self, bet: Bet, rules: Sequence[Rule] | None = None, is_exact: bool | None = None) -> None:
        self.bet, self.settings = bet, cast(GameOfRules, bet.variant)
        self.paytable, self.modes = bet.paid_from, self.settings.as_rules(bet.paytable)
        self.rules = tuple(rules or (*self.modes.rules, *self.settings.rules))
        self.states = states = self.settings.states
        self.counters, self.sizes, self.state_count = states.counters, states.sizes, states.state_count
        self.rungs = states.rungs
        self.opening = [(rung * self.states.units[-1] if rung else 0, chance) for rung, chance in self.modes.opening]
        self.is_exact = self.state_count == 1 if is_exact is None else is_exact
        self.is_single = bet.plays == 1 and not any(rule.extra_plays for rule in self.rules)
        self.dealts = [Test.of(rule.dealt, self.paytable.game) for rule in self.rules]
        self.finals = [Test.of(rule.final, self.paytable.game) for rule in self.rules]
        self.scorer = Scorer.of(self.paytable.game, self.settings.quick_quads is not None, self.finals, self.dealts)
        numbered = list(enumerate(self.rules))
        self.in_order = [number for number, rule in sorted(numbered, key=lambda each: bool(each[1].final))]  # As tried.
        self.optional = [number for number, rule in numbered if rule.optional]
        self.paying = [number for number, rule in numbered if rule.pays]
        # A late rule is settled with the draw, and an early one before the hold.
        self.late = [number for number, rule in numbered if rule.final or self.rolls_for_each_play(rule)]
        self.early = {number: rule for number, rule in numbered if number not in self.late}
        self.pays = functools.cache(self._pays)
        self.showing = functools.cache(lambda counter: self.numbers(self.counters[counter].values))  # By rung.
        self.after = lru_cache(maxsize=64)(self._after)

    def numbers(self, values: Any) -> Any:
        """An array of Fractions if the game is solved exactly, and otherwise of floats."""
        return np.array(values, object if self.is_exact else np.float64)

    def label(self, number: int) -> str:
        """How a message names a rule. The file's own follow those that stand for modes, and count from 1."""
        rule = self.rules[number]
        if not rule.is_written:
            return f"mode {quoted(rule.name)}"
        if re.fullmatch(r"Rule \d+", rule.name):  # It has its number in the file, whatever a sweep left out.
            return rule.name.lower()
        return f"rule {number - len(self.modes.rules) + 1} ({quoted(rule.name)})"

    def error(self, number: int, cause: str) -> InputError:
        field = f"rules.{number - len(self.modes.rules)}" if self.rules[number].is_written else None
        return InputError(about(field, f"{self.label(number)}: {cause}"))

    def rolls_for_each_play(self, rule: Rule) -> bool:
        """With one play there is no difference, so each rule is taken in whichever way is simpler."""
        if self.is_single:
            return bool(rule.final)
        return rule.is_per_play and bool(rule.final or rule.is_random)

    # Hands.

    @cached_property
    def own_pays(self) -> list[dict[int, Fraction]]:
        lines = self.paytable.game.patterns
        spreads = (spread(rule.pays, self.paytable) if rule.pays else {} for rule in self.rules)
        return [{lines.index(line): pay for line, pay in own.items()} for own in spreads]

    @cached_property
    def _kinds(self) -> tuple[Ints, Ints]:
        usual = enumerate(self.paytable.face_pays(MAX_COINS))
        possible = [[pay, *(own[line] for own in self.own_pays if line in own)] for line, pay in usual]
        return kinds_of(self.scorer.table.categories, list(map(min, possible)), list(map(max, possible)))

    def _pays(self, fired: tuple[int, ...]) -> PaysInForce:
        """After these rules, which have `pays`."""
        by_line = dict(enumerate(self.paytable.face_pays(MAX_COINS)))
        for number in fired:
            by_line |= self.own_pays[number]
        pays = list(by_line.values())
        line_of = price(self._kinds[0], pays).line_of.tolist()
        return PaysInForce(pays, line_of, [by_line.get(line, Fraction(0)) * MAX_COINS for line in line_of])

    @cached_property
    def hands(self) -> SortedHands:
        kinds, kind_of = self._kinds
        pays, tests = self.pays(()), [test for test in self.dealts if test.depends_on_line]
        changed = sum(1 << line for line in set().union(*self.own_pays)) if tests else 0
        keys = [
            (kind if kind & changed else 0, *(test.met_by_line(line, pay) for test in tests))
            for kind, line, pay in zip(kinds.tolist(), pays.line_of, pays.coins, strict=True)
        ]
        alike = tuple(map(keys.index, keys))
        return sort_hands(self.scorer, tuple(kinds.tolist()), tuple(kind_of.tolist()), alike, self._dealt_cards)

    @cached_property
    def _dealt_cards(self) -> tuple[CardTest, ...]:
        return tuple(dict.fromkeys(test.cards for test in self.dealts if test.cards))

    def meets_dealt(self, number: int, group: int, pays: PaysInForce) -> bool:
        test, kind = self.dealts[number], self.hands.kind_of_class[self.hands.members[group][0]]
        return self.meets_cards(number, group) or test.met_by_line(pays.line_of[kind], pays.coins[kind])

    def meets_cards(self, number: int, group: int) -> bool:
        cards = self.dealts[number].cards
        return bool(cards and self.hands.dealt_tests[group, self._dealt_cards.index(cards)])

    def final_bit(self, number: int) -> int:
        """The bit that a kind has if its cards meet this rule's `final`. 0 if that asks nothing of the cards."""
        cards = self.finals[number].cards
        return 1 << len(self.paytable.lines) + self.scorer.tests.index(cards) if cards else 0

    def meets_final(self, number: int, pays: PaysInForce) -> list[bool]:
        """For each kind."""
        test, bit = self.finals[number], self.final_bit(number)
        kinds = zip(self._kinds[0].tolist(), pays.line_of, pays.coins, strict=True)
        return [bool(kind & bit) or test.met_by_line(line, pay) for kind, line, pay in kinds]

    # States, by their codes.

    def allows(self, rule: Rule, codes: Ints) -> Bools:
        """By its `if`."""
        allowed = np.ones(len(codes), np.bool_)
        for counter, rungs in rule.when:
            allowed &= np.bincount(list(rungs), minlength=self.sizes[counter]).take(self.rungs(codes, counter)) > 0
        return allowed

    def _after(self, moves: tuple[Move, ...]) -> Ints:
        """For every state, the one that these moves lead to."""
        codes = np.arange(self.state_count, dtype=np.int32)
        for counter, source, rungs in moves:
            change = np.array(rungs, np.int32).take(self.rungs(codes, source)) - self.rungs(codes, counter)
            codes = codes + change * self.states.units[counter]
        return codes

    def stakes(self, codes: Ints) -> Ints:
        """Of the whole deal."""
        bets = np.full(len(codes), self.settings.usual_bet)
        for rule in self.rules:
            if rule.bet is not None:
                bets[self.allows(rule, codes)] = rule.bet
        return np.asarray(bets * self.bet.plays)

    # What is known.

    @property
    def has_plays_alike(self) -> bool:
        """Given what the player sees, the plays' wins are independent. Then one covariance serves any number."""

        def is_alike(rule: Rule) -> bool:
            is_shared = rule.extra_plays or (not rule.is_per_play and (rule.prize or rule.final))
            return not (is_shared or (rule.is_per_play and rule.is_random and not rule.final))

        return self.state_count == 1 and not self.settings.shares_deck and all(map(is_alike, self.rules))

    def unpayable(self) -> tuple[str, ...]:
        """The lines that no hand is ever paid by."""
        payable = int(np.bitwise_or.reduce(self._kinds[0]))
        return tuple(line.name for number, line in enumerate(self.paytable.game.patterns) if not payable >> number & 1)

    def need_distribution(self) -> None:
        if unknown := self.unknown_distribution():
            raise unknown

    def unknown_distribution(self) -> InputError | None:
        """Why only the mean of a deal's win is known, if that is so."""
        for number, rule in enumerate(self.rules):
            if rule.has_mean:
                return self.error(
                    number,
                    "only its mean is known, and this needs the chance of each value. Give a table of value = weight.",
                )
        if self.settings.shares_deck and not self.is_single:
            return InputError(
                f"the plays of {self.settings.title} draw from one deck, and the spread of their wins is not known. "
                "Only the return and the holds are."
            )
        return None
