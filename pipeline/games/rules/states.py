"""The memory of a game of rules. A *state* is the rung of every counter, and the mode counts as one more counter.

With `mult` = [1, 2, 4] and `free` = { from = 0, to = 9 }, the state "mult=4,free=3" has the rungs 2 and 3. As one
number, its *code*, each counter is a digit with the first lowest: 2 + 3 * 3 = 11. Play starts at code 0.

A screen shows it as "Mult 4, free 3", and a user may type either.
"""

import math
import re
from collections.abc import Hashable, Mapping, Sequence
from fractions import Fraction
from functools import cached_property
from operator import getitem
from typing import Any

from pipeline.errors import InputError, quoted
from pipeline.games.settings import find_name, squeezed
from pipeline.games.variant import Memory
from pipeline.paytable.amounts import format_number

from .modes import Mode, rungs_by_mode
from .reading import find_counter, read_rung
from .rule import Counter


class Counters(Memory):
    first_state = 0

    def __init__(self, own: Sequence[Counter], modes: Sequence[Mode], shown_as: Mapping[str, str]) -> None:
        """`shown_as` has a machine's own words for any of its modes."""
        self._own, self.mode_rungs, self._shown_as = own, rungs_by_mode(modes), shown_as
        self._in_modes = [state for mode in modes for state in mode.states]
        of_modes = Counter("mode", tuple(map(Fraction, range(len(self._in_modes)))))
        self.counters = [*own, of_modes] if modes else own
        self.sizes = [len(counter.values) for counter in self.counters]
        self.units = [math.prod(self.sizes[:number]) for number in range(len(self.sizes))]  # Of each digit of a code.

    @property
    def state_count(self) -> int:
        return math.prod(self.sizes)

    @property
    def state_label(self) -> str:
        return "Counters" if self._own else "Mode"

    def rungs(self, codes: Any, counter: int) -> Any:
        """Of one code, or of an array of them."""
        return codes // self.units[counter] % self.sizes[counter]

    def rungs_of(self, code: int) -> list[int]:
        return [self.rungs(code, counter) for counter in range(len(self.sizes))]

    def parse_state(self, text: str) -> int:
        """Counters that it leaves out are as at the start."""
        rungs, of_mode = dict[int, int](), []
        for item in filter(None, map(str.strip, re.split("[,;]", text))):
            if not (setting := self._setting(item)):
                of_mode.append(re.sub(r"(?i)^mode\s*=", "", item))
                continue
            number = find_counter(setting[0], self._own)
            rung = read_rung(setting[1], self._own[number])
            if rungs.setdefault(number, rung) != rung:
                raise InputError(f"{quoted(setting[0])} is given twice. Keep one.")
        if of_mode and not self._in_modes:
            raise InputError(f"give each counter its value, as in {self.format_state(0)}.")
        if of_mode:
            rungs[len(self._own)] = self._mode_rung(", ".join(of_mode))
        return sum(rung * self.units[number] for number, rung in rungs.items())

    def _setting(self, item: str) -> tuple[str, str] | None:
        """A counter's name and value, from "free=3" or "Free 3"; or from "3", if there is one counter."""
        name, equals, value = map(str.strip, item.rpartition("="))
        if equals:
            return None if self._in_modes and name.casefold() in ("", "mode") else (name, value)
        if not (found := re.fullmatch(r"(?:(.*?)[\s:]+)?([-x×]?[\d.]+[x×]?)", item)):
            return None
        if not found[1]:
            return (self._own[0].name, item) if len(self._own) == 1 and item not in self.mode_rungs else None
        is_counter = squeezed(found[1]) in (squeezed(counter.name) for counter in self._own)
        return (found[1], found[2]) if is_counter or not self._in_modes else None

    def _mode_rung(self, text: str) -> int:
        """From "shockwave:3", from "Shockwave, 3 to go", or from a mode's name alone for its first deal."""
        shown = [squeezed(self._mode_in_words(state)) for state in self._in_modes]
        if shown.count(squeezed(text)) == 1:
            return shown.index(squeezed(text))
        if ":" not in text:
            return self.mode_rungs[find_name(text, self.mode_rungs)][0]
        return self._in_modes.index(find_name(text, self._in_modes, "state"))

    def format_state(self, state: Any) -> str:
        return ",".join(map(getitem, self._rung_names, self.rungs_of(state)))

    @cached_property
    def _rung_names(self) -> list[list[str]]:
        """For each counter."""
        names = [[f"{own.name}={format_number(value)}" for value in own.values] for own in self._own]
        return [*names, self._in_modes] if self._in_modes else names

    def state_in_words(self, state: Hashable) -> str:
        items = self.format_state(state).split(",")
        counters = [item.replace("=", " ").replace("_", " ") for item in items[: len(self._own)]]
        text = ", ".join([*counters, *map(self._mode_in_words, items[len(self._own) :])])
        return text[:1].upper() + text[1:]

    def _mode_in_words(self, state: str) -> str:
        name, _, left = state.partition(":")
        words = self._shown_as.get(name) or re.sub(r"(?<=[^\W\d])(\d+)$", r" \1", name).replace("_", " ")
        return f"{words}, {left} to go" if left else words
