"""The memory of a game of rules. A *state* is the rung of every counter, and the mode counts as one more counter.

With `mult` = [1, 2, 4] and `free` = { from = 0, to = 9 }, the state "mult=4,free=3" has the rungs 2 and 3. As one
number, its *code*, each counter is a digit with the first lowest: 2 + 3 * 3 = 11. Play starts at code 0.
"""

import math
import re
from collections.abc import Hashable, Sequence
from fractions import Fraction
from typing import Any

from pipeline.errors import InputError, quoted
from pipeline.games.settings import find_name
from pipeline.games.variant import Memory
from pipeline.paytable.amounts import format_number

from .modes import Mode, rungs_by_mode
from .reading import find_counter, read_rung
from .rule import Counter


class Counters(Memory):
    first_state = 0

    def __init__(self, own: Sequence[Counter], modes: Sequence[Mode]) -> None:
        self._own, self.mode_rungs = own, rungs_by_mode(modes)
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
        rungs: dict[int, int] = {}
        for item in filter(str.strip, re.split("[,;]", text)):
            name, equals, value = map(str.strip, item.rpartition("="))
            if self._in_modes and name.casefold() in ("", "mode"):
                number, rung = len(self._own), self._mode_rung(value)
            elif equals:
                number = find_counter(name, self._own)
                rung = read_rung(value, self._own[number])
            else:
                raise InputError(f"give each counter its value, as in {self.format_state(0)}.")
            if rungs.setdefault(number, rung) != rung:
                raise InputError(f"{quoted(name or 'mode')} is given twice. Keep one.")
        return sum(rung * self.units[number] for number, rung in rungs.items())

    def _mode_rung(self, text: str) -> int:
        """From "shockwave:3", or from a mode's name alone for its first deal."""
        if ":" not in text:
            return self.mode_rungs[find_name(text, self.mode_rungs)][0]
        return self._in_modes.index(find_name(re.sub(r"\s*:\s*", ":", text), self._in_modes, "state"))

    def format_state(self, state: Any) -> str:
        rungs = self.rungs_of(state)
        items = [f"{own.name}={format_number(own.values[rung])}" for own, rung in zip(self._own, rungs, strict=False)]
        return ",".join([*items, self._in_modes[rungs[-1]]] if self._in_modes else items)

    def state_in_words(self, state: Hashable) -> str:
        text = re.sub(r":(\d+)$", r", \1 to go", self.format_state(state).replace(",", ", "))
        text = re.sub(r"(?<=[^\W\d])(\d+)$", r" \1", text).replace("=", " ").replace("_", " ")
        return text[:1].upper() + text[1:]
