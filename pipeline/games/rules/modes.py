"""`[modes]`, a short way to write the rules of a game that is played in stages.

The mode is one more counter. Its values are each mode's name, or in one that lasts so many deals, the name and the
deals left: "shockwave:7". Each mode becomes a rule for its bet and pays, and a rule for each mode that may follow it.

In Shockwave, four of a kind starts ten deals in which it pays 800. So the counter has eleven rungs, and the rules are:

    on rung 0           bet 5
        four of a kind      go to rung 1, which is "shockwave:10"
        any other hand      stay
    on rungs 1 to 10    bet 5, and four of a kind pays 800
        four of a kind      go to rung 0
        any other hand      go on a rung, or from the last to rung 0
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import lru_cache
from itertools import accumulate
from typing import Any, NamedTuple, Self

from pipeline.errors import InputError, Problems, located, quoted
from pipeline.games.settings import (
    MOST_BET,
    ByLine,
    find_name,
    format_chance,
    read_by_line,
    read_chance,
    spread,
    whole_setting,
)
from pipeline.paytable.amounts import MAX_PAY, format_number, parse_pay
from pipeline.paytable.model import MAX_COINS, Paytable
from pipeline.paytable.section import Section

from .rule import (
    ANY,
    NOTHING,
    ONE,
    WIN,
    WORDS,
    ZERO,
    Amount,
    Lines,
    Move,
    Rule,
    reached_from,
)

MOST_MODES = 64
MOST_DEALS = 100

Chances = tuple[tuple[str, Fraction], ...]  # Of each mode, by name. They add up to 1.


@dataclass(frozen=True)
class Mode:
    name: str
    bet: int
    multiplier: Fraction
    pays: ByLine[Fraction]
    after_lines: ByLine[Chances]  # Its `next`: the entries that name a hand,
    after_words: tuple[tuple[str, Chances], ...]  # and those for "win", "nothing" or "any".
    lasts: int  # 0 if it has no count of deals.
    then: Chances  # What follows the last of those.

    @classmethod
    def read(cls, name: str, section: Section, names: list[str], paytable: Paytable) -> Self:
        def read_chances(value: Any, _: str = "") -> Chances:
            return _read_chances(value, names)

        if not re.fullmatch(r"\w([\w +.'-]{0,38}\w)?", name):
            raise InputError("a mode's name has up to 40 letters, digits, spaces and dashes.")
        section.allow_only(("bet", "multiplier", "pays", "next", "lasts", "then"))
        if "then" in section.values and "lasts" not in section.values:
            raise InputError("`then` follows a count of deals. Add `lasts`, or use `next`.")
        if not (multiplier := parse_pay(section.values.get("multiplier", 1), "the multiplier")):
            raise InputError("the multiplier is 0. Give one above zero.")
        following = section.values.get("next")
        after = Section({ANY: following}) if isinstance(following, str) else section.section("next")
        words = {key: key.strip().casefold() for key in after.values if key.strip().casefold() in WORDS}
        if len(set(words.values())) < len(words):
            raise InputError("`next` has the same key twice. Keep one.")
        after_words = []
        for key, word in words.items():
            with located(f"after {word}"):
                after_words.append((word, read_chances(after.values[key])))
        return cls(
            name,
            whole_setting(section, "bet", 0, MOST_BET, MAX_COINS),
            multiplier,
            read_by_line(section.section("pays"), paytable, parse_pay),
            read_by_line(after, paytable, read_chances, skip=words),
            tuple(sorted(after_words)),
            whole_setting(section, "lasts", 1, MOST_DEALS) if "lasts" in section.values else 0,
            read_chances(section.values.get("then", names[0])),
        )

    def section(self) -> dict[str, Any]:
        following = {key: _written(chances) for key, chances in (*self.after_lines, *self.after_words)}
        multiplier = None if self.multiplier == 1 else self.multiplier
        settings = {"multiplier": multiplier, "pays": dict(self.pays), "next": following}
        counted = {"lasts": self.lasts, "then": _written(self.then)} if self.lasts else {}
        return {"bet": self.bet, **{key: value for key, value in settings.items() if value}, **counted}

    @property
    def states(self) -> list[str]:
        """The first is the one that play enters by."""
        return [f"{self.name}:{left}" for left in range(self.lasts, 0, -1)] or [self.name]

    def following(self, paytable: Paytable, first: str) -> list[Chances]:
        """The modes that each line names, and then those that "nothing" does."""
        own_pays, by_line = spread(self.pays, paytable), spread(self.after_lines, paytable)
        by_word = dict(self.after_words)
        otherwise = by_word.get(ANY, ((self.name if self.lasts else first, ONE),))
        following = []
        for line, usual in zip(paytable.game.patterns, paytable.face_pays(MAX_COINS), strict=True):
            if (pay := own_pays.get(line, usual)) * self.multiplier > MAX_PAY:
                raise InputError(
                    f"in mode {quoted(self.name)}, a multiplied pay is above the limit of {MAX_PAY:,} a coin."
                )
            following.append(by_line.get(line) or by_word.get(WIN if pay else NOTHING, otherwise))
        return [*following, by_word.get(NOTHING, otherwise)]


class ModesAsRules(NamedTuple):
    rules: tuple[Rule, ...] = ()
    # The rungs that a session may start on, with their chances. Any game of Multi-Strike may begin with a Free Ride,
    # which is a mode of its own, so a session's first game may too.
    opening: Sequence[tuple[int, Fraction]] = ((0, ONE),)


def read_modes(section: Section, paytable: Paytable) -> tuple[Mode, ...]:
    names, modes, problems = list(section.values), [], Problems()
    if not 1 <= len(names) <= MOST_MODES:
        raise InputError(f"there are {len(names):,} modes. Give 1 to {MOST_MODES}, each as [modes.NAME].")
    for number, name in enumerate(names):
        if name.casefold() in map(str.casefold, names[:number]):
            problems.add(f"two modes are called {quoted(name)} (letter case does not count). Rename one.")
        with problems.gather(), located(f"mode {quoted(name)}"):
            modes.append(Mode.read(name, section.section(name), names, paytable))
    problems.raise_any()
    return tuple(modes)


@lru_cache(maxsize=16)
def as_rules(modes: tuple[Mode, ...], paytable: Paytable, number: int) -> ModesAsRules:
    """`number` is the one that the mode's counter is to have.

    They depend on the paytable, as a changed pay can change which lines are a "win".
    """
    first, following = modes[0], {mode.name: mode.following(paytable, modes[0].name) for mode in modes}
    _check_ways(modes, following)
    if afresh := drawn_afresh(modes):
        return ModesAsRules((_without_memory(modes, afresh),))
    rungs, rules, entrances = rungs_by_mode(modes), [], set[Chances]()
    every_rung = range(rungs[modes[-1].name].stop)

    def ways_on(mode: Mode, chances: Chances) -> Iterator[tuple[Fraction, tuple[Move]]]:
        """A mode that names itself counts down one of its deals, and after the last goes to its `then`."""
        for name, chance in chances:
            counts_down = name == mode.name and mode.lasts
            for then, its_chance in mode.then if counts_down else [(name, ONE)]:
                counting = rungs[name][:-1] if counts_down else ()
                targets = tuple(rung + 1 if rung in counting else rungs[then][0] for rung in every_rung)
                yield chance * its_chance, (Move(number, number, targets),)

    for mode in modes:
        within = Rule(mode.name, when=((number, frozenset(rungs[mode.name])),), is_written=False)
        multiply = None if mode.multiplier == 1 else Amount.of(mode.multiplier)
        rules.append(replace(within, multiply=multiply, pays=mode.pays, bet=mode.bet))
        by_line = following[mode.name]
        for chances in dict.fromkeys(by_line):
            lines = Lines(frozenset(line for line, own in enumerate(by_line) if own == chances))
            rules.append(replace(within, final=lines, moves=tuple(ways_on(mode, chances))))
        entrances |= {each for each in (*by_line, mode.then if mode.lasts else ()) if first.name in dict(each)}
    # If only one table of chances leads to the first mode, and its modes all cost the same, a session opens by it too.
    bets = {mode.bet for mode in modes for each in entrances if mode.name in dict(each)}
    opening = entrances.pop() if len(entrances) == len(bets) == 1 and not first.lasts else ((first.name, ONE),)
    return ModesAsRules(tuple(rules), [(rungs[name][0], chance) for name, chance in opening])


def rungs_by_mode(modes: Sequence[Mode]) -> dict[str, range]:
    """The rungs of the mode's counter that stand for each. Play enters a mode by its first."""
    ends = accumulate(len(mode.states) for mode in modes)
    return {mode.name: range(end - len(mode.states), end) for mode, end in zip(modes, ends, strict=True)}


def drawn_afresh(modes: Sequence[Mode]) -> Chances | None:
    """Each mode's chance, if it is the same after every deal and the modes differ only in their multipliers."""
    tables = {chances for mode in modes for _, chances in (*mode.after_lines, *mode.after_words)}
    if any(ANY not in dict(mode.after_words) and len(mode.after_words) < 2 for mode in modes):
        tables.add(((modes[0].name, ONE),))
    are_alike = len({(mode.bet, mode.pays, mode.lasts) for mode in modes}) == 1 and not modes[0].lasts
    return tables.pop() if len(tables) == 1 and are_alike else None


def depends_on_hands(modes: Sequence[Mode], paytable: Paytable) -> bool:
    return any(len(set(mode.following(paytable, modes[0].name))) > 1 for mode in modes)


def _without_memory(modes: Sequence[Mode], chances: Chances) -> Rule:
    """Where every deal's mode is drawn afresh, and only the multiplier differs, no counter is needed."""
    multiplier_of, weights = {mode.name: mode.multiplier for mode in modes}, defaultdict[Fraction, Fraction](Fraction)
    for name, chance in chances:
        weights[multiplier_of[name]] += chance
    multiply = None if set(weights) == {1} else Amount(tuple(sorted(weights.items())))
    return Rule(modes[0].name, multiply=multiply, pays=modes[0].pays, bet=modes[0].bet, is_written=False)


def _check_ways(modes: Sequence[Mode], following: Mapping[str, Sequence[Chances]]) -> None:
    """Play must be able to reach every mode, to leave it for one with a bet, and to come back to the first."""
    onward = {mode.name: {name for chances in following[mode.name] for name, _ in chances} for mode in modes}
    for mode in modes:
        if mode.lasts and mode.name in onward[mode.name]:
            onward[mode.name] |= dict(mode.then).keys()

    first = modes[0].name
    for mode in modes:
        if mode.name not in reached_from(first, onward):
            raise InputError(f"mode {quoted(mode.name)} is never reached. Name it in a `next`, or take it out.")
    for mode in modes:
        if not any(other.bet for other in modes if other.name in reached_from(mode.name, onward)):
            raise endless_free_play(f"mode {quoted(mode.name)}")
        if first not in reached_from(mode.name, onward):
            raise InputError(
                f"play cannot come back from mode {quoted(mode.name)} to {quoted(first)}. "
                "Give it a way out in its `next`."
            )


def endless_free_play(where: str) -> InputError:
    return InputError(
        f"free play in {where} need never end, so the return has no limit. "
        "Give it a bet, or a way out that no hold avoids."
    )


def _read_chances(value: Any, names: list[str]) -> Chances:
    """From one mode's name, or a table of name = chance."""
    chances = dict.fromkeys(sorted(names), ZERO)
    for name, chance in (value if isinstance(value, Mapping) else {str(value): 1}).items():
        chances[find_name(name, names)] += read_chance(chance, f"the chance of {quoted(name)}")
    if (total := sum(chances.values(), ZERO)) != 1:
        raise InputError(f'the chances add up to {format_number(total)}, not to 1. A fraction such as "1/3" is exact.')
    return tuple((name, chance) for name, chance in chances.items() if chance)


def _written(chances: Chances) -> str | dict[str, Fraction | str]:
    return chances[0][0] if len(chances) == 1 else {name: format_chance(chance) for name, chance in chances}
