"""The total of many paid games, where a memory has too many states to take powers of its matrix.

A pot of 250 values has a matrix of 62,500 entries at each frequency, but a deal can only leave the pot, raise it or win
it: 750 *moves*. So the transform is stepped along those, game by game. Ten million steps are not needed. Once a pot has
been won and the start is forgotten, each game multiplies every state's transform by the same factor, and the rest of
the session is a power of that. The spread of the states' factors says how near that time is.

A bonus on every 20th deal never forgets its start. Squaring finishes such a session, once steps have cost as much.
"""

import math
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numpy as np

from pipeline.errors import InputError
from pipeline.games.odds import Chain
from pipeline.games.wins import TAIL, Wins
from pipeline.runtime.arrays import Bools, Floats

from .steps import step_scaled
from .totals import SLOPES, PaidGames, Wager, frequencies

_FIRST_STRIDE = 32  # Games between two looks at the factors. It grows by a quarter each time.
_MOST_STRIDE = 2048
_SQUARING_WORK = 0.3  # A multiplication in a product of matrices, against one in a step.
_NEGLIGIBLE = 1e-150  # The product of two smaller numbers is slow.
_ROUNDING = 1e-15  # In a factor, for each game.
_SAFETY = 100  # A factor may still drift by more than the states' factors differ.


class SteppedGames(Wager):
    """As `PaidGames`, for any number of states."""

    def __init__(self, chain: Chain) -> None:
        super().__init__(chain)
        wins, count = Wins.of(chain, float(chain.spacing)), len(chain.stakes)  # On that grid no pay is rounded.
        states, following, results, chances = wins.by_state(wins.amounts - wins.stakes)
        self._results, result_of = np.unique(results, return_inverse=True)
        pairs, pair_of = np.unique(states * count + following, return_inverse=True)
        self._pairs = [divmod(pair, count) for pair in pairs.tolist()]
        self._chances = np.zeros((len(pairs), len(self._results)))
        np.add.at(self._chances, (pair_of, result_of), chances)

    @classmethod
    def of(cls, chain: Chain | None) -> Wager | None:
        """None if there is no chain, or its plays have too many totals to list."""
        with suppress(InputError):
            return PaidGames.of(chain) or (cls(chain) if chain else None)
        return None

    def log_transform(self, turn: float, block: int, deals: int) -> Any:
        def is_close(logs: Any, doubts: Floats, scales: Floats) -> Bools:
            """No transform ever grows, so one that has faded in every state is done with too."""
            return np.asarray(np.fmin(logs.real + doubts + np.log(doubts), scales) < math.log(TAIL / _SAFETY))

        logs, doubts = self._session(2j * np.pi * turn * frequencies(block), deals, is_close)
        return np.where(doubts < 1, logs, -np.inf)

    def log_growth(self, coin: float, deals: int) -> Any:
        """A little more than the truth, as no state's factor can later pass the largest of today's."""
        exponents = coin * np.append(-SLOPES, SLOPES).astype(complex)
        logs, doubts = self._session(exponents, deals, lambda logs, doubts, _: doubts < 1 + np.abs(logs) / 20)
        return logs.real + doubts

    def _session(self, exponents: Any, games: int, is_close: Callable[..., Bools]) -> tuple[Any, Floats]:
        """The logarithm of the mean of exp(exponent * total), and by how much it may be off. It may overflow."""
        starts, ends, waves, first = self._games(exponents)
        logs, doubts = np.zeros(len(exponents), complex), np.zeros(len(exponents))
        values, scales = np.ones((starts.max() + 1, len(exponents)), complex), np.zeros(len(exponents))
        live, left, stride = np.arange(len(exponents)), games, _FIRST_STRIDE
        squaring = len(values) ** 3 * games.bit_length() * _SQUARING_WORK
        while len(live) and (games - left) * len(waves) < squaring:
            stride = min(stride + stride // 4, _MOST_STRIDE, left)
            before, values, gained = step_scaled(starts, ends, waves.copy(), values.copy(), stride)
            left, scales = left - stride, scales + gained
            factors = np.log(values / before)
            spread = np.abs(factors - factors[first]).max(axis=0)
            logs[live], doubts[live] = scales + np.log(values[first]) + left * factors[first], left * spread
            is_done = (spread <= _ROUNDING) | ~np.isfinite(logs[live]) | is_close(logs[live], doubts[live], scales)
            goes_on = ~is_done & (left > 0)
            live, waves, values, scales = live[goes_on], waves[:, goes_on], values[:, goes_on], scales[goes_on]
        for index, wave, own, scale in zip(live, waves.T, values.T, scales, strict=True):
            matrix = np.zeros((len(own), len(own)), complex)
            matrix[starts, ends] = wave
            logs[index], doubts[index] = scale + _log_of_power(matrix, left, own)[first], 0
        return logs, doubts

    def _games(self, exponents: Any) -> tuple[Any, Any, Any, int]:
        """Each move's two paid states and its transform (moves, exponents), and the state in which play starts.

        Free states are folded away one by one: a move to one is replaced by all the ways out of it.
        """
        terms = np.exp(np.outer(self._results, exponents))
        rows = defaultdict[int, dict[int, Any]](dict)
        for (state, following), wave in zip(
            self._pairs, (self._chances @ terms.view(float)).view(complex), strict=True
        ):
            rows[state][following] = wave
        for free in (state for state, stake in enumerate(self.chain.stakes) if not stake):
            onward = rows[free] if free == self.chain.start else rows.pop(free)
            staying = onward.pop(free, np.zeros(1))
            repeats = np.where(np.abs(staying) < 1, 1 / (1 - staying), np.inf)
            for row in (row for row in rows.values() if free in row):
                entering = row.pop(free) * repeats
                for following, wave in onward.items():
                    row[following] = row.get(following, 0) + entering * wave
            onward.update({following: wave * repeats for following, wave in onward.items()})
        number = {state: index for index, state in enumerate(rows)}
        moves = [(number[state], number[to], wave) for state, row in rows.items() for to, wave in row.items()]
        starts, ends, waves = map(np.array, zip(*moves, strict=True))
        return starts, ends, waves, number[self.chain.start]


def _log_of_power(matrix: Any, exponent: int, values: Any) -> Any:
    """Of matrix ** exponent @ values. Each square is scaled to stay in range."""
    scale = total = 0.0
    for bit in reversed(f"{exponent:b}"):
        if bit == "1":
            size = np.abs(values := matrix @ values).max()
            values, total = values / size, total + scale + np.log(size)
        size = np.abs(matrix := matrix @ matrix).max()
        matrix, scale = np.where(np.abs(matrix) > _NEGLIGIBLE * size, matrix / size, 0), 2 * scale + np.log(size)
    return total + np.log(values)
