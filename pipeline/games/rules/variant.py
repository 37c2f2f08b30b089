"""A game of rules, checked as a whole. Those with a name, such as Wheel Poker, are files in `machines/`.

Wheel Poker is `bet = 6` and one rule: natural four of a kind wins a prize from a table. Shockwave has two modes and no
rules. Dream Card has only a rate, and Quick Quads only its six-coin pays. One file may combine any of these.

Counters and rules are kept twice. The solver reads the checked values, by which two games are also compared. Files and
sentences are written from `written`, which keeps the user's own names and weights.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from decimal import Decimal
from fractions import Fraction
from functools import cached_property
from typing import Any, ClassVar, Self, cast

from pipeline.cards.deck import Deck
from pipeline.cards.notation import HAND_SIZE, parse_cards
from pipeline.errors import InputError, located, quoted
from pipeline.games.settings import (
    MOST_BET,
    ByLine,
    at_five_coins,
    format_chance,
    read_by_line,
    read_chance,
    spread,
    whole_setting,
)
from pipeline.games.variant import MAX_PLAYS, Bet, Memory, Variant
from pipeline.paytable.amounts import format_number, format_percent, parse_pay
from pipeline.paytable.model import MAX_COINS, Line, Paytable
from pipeline.paytable.section import Section

from . import bundled, modes, reading
from .modes import Mode, ModesAsRules
from .rule import ANY, Counter, Rule
from .sentences import counter_in_words, mode_in_words, rule_in_words
from .states import Counters

MOST_STATES = 2_500_000
MOST_STATES_WITH_DREAM_CARD = 200
MANY_STATES_PART = "many-states"


@dataclass(frozen=True)
class GameOfRules(Variant):
    counters: tuple[Counter, ...] = ()
    rules: tuple[Rule, ...] = ()
    modes: tuple[Mode, ...] = ()
    dream_rate: Fraction | None = None  # The share of deals that have a Dream Card.
    quick_quads: ByLine[Fraction] | None = None  # The lines that differ at six coins, as coins won divided by five.
    own_bet: int | None = None
    plays: int | None = None  # Where the machine has a fixed number.
    adds_multipliers: bool = False
    shares_deck: bool = False  # Its plays draw from one deck, as in Spin Poker.
    written: Mapping[str, Any] = field(default_factory=dict, compare=False, repr=False)  # Counters and rules, as given.
    known_as: str | None = field(default=None, compare=False)

    key = "rules"
    titles: ClassVar = {name: about["title"] for name, about in bundled.NAMES.items()}

    @property
    def name(self) -> str:
        """That of a known machine; or else of its only part, if it has no rules beside that."""
        parts = {
            "modes": self.modes,
            "dream-card": self.dream_rate is not None,
            "quick-quads": self.quick_quads is not None,
        }
        present = [name for name, part in parts.items() if part]
        return self.known_as or (present[0] if len(present) == 1 and not self.rules else "rules")

    @property
    def in_words(self) -> str:
        return cast(str, (bundled.NAMES["rules"] | bundled.NAMES[self.name])["in_words"])

    # Its settings.

    @classmethod
    def file_keys(cls) -> tuple[str, ...]:
        return (
            "bet",
            "plays",
            "multipliers",
            "shared_deck",
            "counters",
            "rules",
            "modes",
            "dream_card",
            "quick_quads",
            "known_as",
        )

    @classmethod
    def read(cls, document: Section, paytable: Paytable) -> Self:
        """With `feature`, that machine's rules come first, and the file's own follow.

        A file that spells a machine's rules out records its name under `known_as`. Either name holds only while the
        rules are just the machine's.
        """
        if name := bundled.find(document.get("feature", str) or ""):
            with located(cls.titles[name]):
                its_settings = bundled.settings(name, paytable, _plays(document))
                document = replace(document, values=bundled.merged(its_settings, document.values))
        settings = cls._read(document, paytable)
        name = name or bundled.find(document.get("known_as", str) or "")
        machine = name and settings._machine(name, paytable)
        is_that_machine = machine and machine == replace(settings.without_names, plays=machine.plays)
        return replace(settings, known_as=name if is_that_machine else None)

    def _machine(self, name: str, paytable: Paytable) -> Self | None:
        """Its settings for this paytable and these plays, if they are known."""
        with suppress(InputError):
            return self.usual(name, paytable, self.plays, ()).without_names
        return None

    @classmethod
    def _read(cls, document: Section, paytable: Paytable) -> Self:
        values, counters = document.values, reading.read_counters(document.section("counters"))
        combining = (document.get("multipliers", str) or "multiply").strip().casefold()
        if combining not in ("multiply", "add"):
            raise InputError(f'{document.where("multipliers")}: `multipliers` is "multiply" or "add".')
        settings = cls(
            counters,
            reading.read_rules(values.get("rules", []), counters, paytable),
            modes.read_modes(document.section("modes"), paytable) if "modes" in values else (),
            _read_dream_rate(document.section("dream_card")) if "dream_card" in values else None,
            _read_quick_quads(document.section("quick_quads"), paytable) if "quick_quads" in values else None,
            whole_setting(document, "bet", 0, MOST_BET) if "bet" in values else None,
            _plays(document),
            combining == "add",
            bool(document.get("shared_deck", bool)),
            {key: _with_fractions(values[key]) for key in ("counters", "rules") if values.get(key)},
            assumed=(document.get("assumed", str) or "").strip(),
        )
        if settings.own_bet == replace(settings, own_bet=None).usual_bet:
            settings = replace(settings, own_bet=None)
        elif settings.modes and settings.own_bet is not None:
            raise InputError(f"{document.where('bet')}: modes keep their own bets. Give `bet` in each mode instead.")
        settings.check(paytable)
        return settings

    @property
    def without_names(self) -> Self:
        return replace(self, rules=tuple(replace(rule, name="") for rule in self.rules))

    def document(self) -> dict[str, Any]:
        is_bare = self == GameOfRules()  # Without a key, it would read back as the ordinary game.
        document = {
            "bet": MAX_COINS if is_bare else self.own_bet,
            "plays": self.plays,
            "multipliers": "add" if self.adds_multipliers else None,
            "shared_deck": self.shares_deck or None,
            **self.written,
            "modes": {mode.name: mode.section() for mode in self.modes} or None,
            "dream_card": None if self.dream_rate is None else {"rate": format_chance(self.dream_rate)},
            "quick_quads": None if self.quick_quads is None else {"pays": dict(self.quick_quads)},
        }
        return {key: value for key, value in document.items() if value is not None}

    def remarks(self) -> dict[str, Any]:
        return ({"known_as": self.known_as} if self.known_as else {}) | super().remarks()

    @classmethod
    def usual(cls, name: str, paytable: Paytable, plays: int | None, known: Sequence[Paytable]) -> Self:
        if not bundled.find(name):
            return super().usual(name, paytable, plays, known)
        with located(cls.titles[name]):
            return replace(cls._read(Section(bundled.settings(name, paytable, plays)), paytable), known_as=name)

    def outdated(self, paytable: Paytable, known: Callable[[str], Sequence[Paytable]]) -> Iterator[str]:
        """What is said of a named machine holds while all its rules are here, whatever is added to them."""
        yield from super().outdated(paytable, known)
        for name, sentence in bundled.assumptions():
            if sentence in self.assumed:
                machine = self._machine(name, paytable)
                if not (machine and {*machine.rules, *machine.modes} <= {*self.without_names.rules, *self.modes}):
                    yield sentence

    def without_rules(self, numbers: Collection[int]) -> Self:
        """They count from 0."""
        kept = [number for number in range(len(self.rules)) if number not in numbers]
        written = {**self.written, "rules": [self.written["rules"][number] for number in kept]}
        return replace(self, rules=tuple(self.rules[number] for number in kept), written=written, known_as=None)

    @classmethod
    def where_settings_go(cls, name: str) -> str:
        return cast(str, bundled.NAMES[name]["section"])

    def check(self, paytable: Paytable) -> None:
        if self.quick_quads is not None and paytable.deck.wild_count:
            raise InputError("Quick Quads does not work with wild cards. No rules are known for them.")
        most = MOST_STATES if self.dream_rate is None else MOST_STATES_WITH_DREAM_CARD
        if self.states.state_count > most:
            sizes = " x ".join(f"{len(counter.values):,}" for counter in self.counters)
            cause = f"the counters ({sizes})" if self.counters else "the modes"
            raise InputError(f"{cause} make {self.states.state_count:,} states, and the limit is {most:,}.")
        if self.modes and "mode" in (counter.name.casefold() for counter in self.counters):
            raise InputError("beside [modes], no counter can be called 'mode'. Rename it.")
        if self.shares_deck and any(rule.final and (rule.has_moves or not rule.is_per_play) for rule in self.rules):
            raise InputError("with `shared_deck`, a rule with a `final` can only multiply or add a prize, per play.")
        self.as_rules(paytable)

    def as_rules(self, paytable: Paytable) -> ModesAsRules:
        if not self.modes:
            return ModesAsRules()
        return modes.as_rules(
            self.modes, at_five_coins(paytable, spread(self.quick_quads or (), paytable)), len(self.counters)
        )

    def settings_in_words(self) -> dict[str, str]:
        """But for the rules themselves."""
        counters = self.written.get("counters", {})
        words = {f"Counter {name}": counter_in_words(values) for name, values in counters.items()}
        words |= {f"In {mode.name}": mode_in_words(mode.section()) for mode in self.modes}
        if self.adds_multipliers:
            words["Multipliers"] = "are added together"
        if self.dream_rate is not None:
            words["Dream Card"] = f"in {format_percent(self.dream_rate, 2)} of deals"
        if self.quick_quads:
            words["At six coins"] = ", ".join(f"{line.name} {format_number(pay)}" for line, pay in self.quick_quads)
        return words

    def facts(self) -> list[tuple[str, str]]:
        return [*super().facts(), *zip((rule.name for rule in self.rules), self.rules_in_words(), strict=True)]

    def rules_in_words(self) -> list[str]:
        return list(map(rule_in_words, self.written.get("rules", ())))

    def assumes(self, bet: Bet) -> list[str]:
        sentences = super().assumes(bet)
        if self.quick_quads is not None and any(line.kickers for line in bet.paytable.game.patterns):
            sentences.append("No rule is known for kickers, so a Quick Quad is paid as having none.")
        if bet.plays > 1 and "with_plays" in bundled.NAMES[self.name]:
            sentences.append(bundled.NAMES[self.name]["with_plays"])
        is_weighed = any(rule.optional or self._competes_with_pays(rule) for rule in self.rules)
        for rule in self.rules if is_weighed else ():
            is_unseen = rule.is_per_play and rule.is_random and bet.plays > 1
            if rule.multiply and not rule.final and (rule.multiply.is_mean or is_unseen):
                sentences.append(
                    f"Holds are chosen for the mean of {quoted(rule.name)}. Seeing each roll could add a little."
                )
        return sentences

    def _competes_with_pays(self, rule: Rule) -> bool:
        """What it gives is not multiplied with the pays, so the size of a multiplier bears on the hold."""
        is_added = self.adds_multipliers and rule.multiply
        return rule.final not in ((), (ANY,)) and bool(rule.prize or rule.has_moves or is_added)

    # Changing a pay.

    def paid_from(self, paytable: Paytable) -> Paytable:
        """With the pays that are replaced in every deal."""
        pays = {**spread(self.quick_quads or (), paytable), **self._fixed_pays(paytable)}
        return at_five_coins(paytable, pays) if pays else paytable

    def _fixed_pays(self, paytable: Paytable) -> dict[Any, Fraction]:
        """Those that are the same in every mode, and those of the rules that always fire."""
        in_modes = [spread(mode.pays, paytable) for mode in self.modes] or [{}]
        fixed = {line: pay for line, pay in in_modes[0].items() if all(own.get(line) == pay for own in in_modes)}
        for rule in self.rules:
            fixed |= spread(rule.pays, paytable) if rule.always_fires else {}
        return fixed

    def with_pay(self, paytable: Paytable, hand: str, pay: Fraction) -> Paytable:
        line = self._line_to_change(paytable, hand)
        own = self.quick_quads and tuple(each for each in self.quick_quads if each[0] != line.pattern)
        return paytable.with_pay(hand, pay).with_feature(replace(self, quick_quads=own))

    def with_meter(self, paytable: Paytable, hand: str, coins_paid: Fraction) -> Paytable:
        line = self._line_to_change(paytable, hand).pattern
        if self.quick_quads is None:
            return paytable.with_meter(hand, coins_paid)
        pays = [
            *spread(self.quick_quads, paytable).items(),
            (line, parse_pay(coins_paid, line.name, MAX_COINS) / MAX_COINS),
        ]
        return paytable.with_feature(replace(self, quick_quads=tuple(spread(pays, paytable).items())))

    def _line_to_change(self, paytable: Paytable, hand: str) -> Line:
        """It refuses a line whose own pay is never used."""
        line = paytable.line(hand)
        in_every_mode = self.modes and all(line.pattern in spread(mode.pays, paytable) for mode in self.modes)
        if in_every_mode or line.pattern in self._fixed_pays(paytable):
            raise InputError(
                f"every deal replaces the pay of {line.pattern.name}, so this would change nothing. "
                "Change it under `pays` in the mode or the rule."
            )
        return line

    @property
    def most_pay(self) -> int:
        return super().most_pay // max([Fraction(1), *(mode.multiplier for mode in self.modes)])

    # Betting on it.

    @property
    def usual_bet(self) -> int:
        """Where no rule replaces it."""
        if self.modes:
            return max(mode.bet for mode in self.modes)
        fee = max(0 if self.dream_rate is None else 5, 0 if self.quick_quads is None else 1)
        return MAX_COINS + fee if self.own_bet is None else self.own_bet

    @property
    def coins(self) -> int:
        """What a user bets to turn it on. Where the usual deal is free, that is the largest bet of any rule."""
        always = [rule.bet for rule in self.rules if rule.bet is not None and rule.always_fires]
        return (always[-1] if always else self.usual_bet) or max([1, *(rule.bet or 0 for rule in self.rules)])

    def bet(self, paytable: Paytable, coins: int | None, plays: int | None) -> Bet | None:
        if self.plays and plays not in (None, self.plays):
            raise self.other_plays(paytable, self.plays)
        bet = super().bet(paytable, coins, plays or self.plays)
        has_plays = bet and (bet.plays > 1 or any(rule.extra_plays for rule in self.rules))
        if has_plays and self.modes and modes.depends_on_hands(self.modes, paytable):
            raise InputError(f"{self.inability('several plays')} Its next mode depends on the hand.")
        return bet

    def parse_deal(self, deck: Deck, text: str) -> list[int]:
        """Four cards ask for their Dream Card."""
        cards = [] if "/" in text or self.dream_rate is None else parse_cards(text)
        return deck.take(cards) if len(cards) == HAND_SIZE - 1 else super().parse_deal(deck, text)

    # Its states.

    @cached_property
    def states(self) -> Counters:
        kept = () if modes.drawn_afresh(self.modes) else self.modes
        return Counters(self.counters, kept, bundled.NAMES[self.name].get("shown_as", {}))

    @property
    def memory(self) -> Memory | None:
        return self.states if self.states.counters else None

    @property
    def part(self) -> str:
        return MANY_STATES_PART if self.is_lengthy else super().part

    @property
    def has_rolls(self) -> bool:
        return any(rule.shows_a_roll for rule in self.rules) or bool(modes.drawn_afresh(self.modes))


def _plays(document: Section) -> int | None:
    return whole_setting(document, "plays", 1, MAX_PLAYS) if "plays" in document.values else None


def _with_fractions(setting: Any) -> Any:
    """The same with its decimals as fractions, so that 0.5 and 0.50 are one setting."""
    if isinstance(setting, Mapping):
        return {key: _with_fractions(value) for key, value in setting.items()}
    if isinstance(setting, Decimal | float):
        number = Fraction(str(setting))
        return number if 10**8 % number.denominator == 0 else str(setting)
    return list(map(_with_fractions, setting)) if isinstance(setting, list) else setting


def _read_dream_rate(section: Section) -> Fraction:
    section.allow_only(("rate",))
    if "rate" not in section.values:
        raise InputError("[dream_card] needs the share of deals that have the card, as in rate = 0.505.")
    with located(section.where("rate")):
        return read_chance(section.values["rate"], "the rate")


def _read_quick_quads(section: Section, paytable: Paytable) -> ByLine[Fraction]:
    section.allow_only(("pays",))
    return read_by_line(section.section("pays"), paytable, parse_pay)
