"""Many rows of cards as one Arrow column of text."""

import numpy as np
import pyarrow as pa

from pipeline.cards.notation import CARD_NAMES
from pipeline.cards.subsets import HOLD_ALL
from pipeline.runtime.arrays import Ints
from pipeline.runtime.jit import kernel


def cards_column(deals: Ints, holds: Ints | None = None, names: tuple[str, ...] = CARD_NAMES) -> pa.Array:
    """The held cards of each deal (n, 5), such as "As Td"; by default all five. A card indexes `names`."""
    holds = np.full(len(deals), HOLD_ALL, np.uint8) if holds is None else holds
    spelling = np.array([f"{name} ".encode() for name in names]).view(np.uint8).reshape(len(names), -1)
    offsets, text = _spell(deals.astype(np.uint8), holds, spelling, np.array([len(name) + 1 for name in names]))
    return pa.StringArray.from_buffers(len(deals), pa.py_buffer(offsets), pa.py_buffer(text))


class HoldColumns:
    """The holds of one strategy after another. Most are those of the one before, and are not spelt again."""

    def __init__(self, deals: Ints) -> None:
        self._deals, self._holds = deals, np.full(len(deals), -1)
        self._texts, self._numbers = pa.array([], pa.string()), np.zeros(len(deals), np.int32)

    def __call__(self, holds: Ints) -> pa.Array:
        changed = np.flatnonzero(holds != self._holds)
        coded = pa.concat_arrays([self._texts, cards_column(self._deals[changed], holds[changed])]).dictionary_encode()
        self._numbers = self._numbers.copy()  # The last column still has them.
        self._numbers[changed] = coded.indices[len(self._texts) :]
        self._holds, self._texts = holds, coded.dictionary
        return pa.DictionaryArray.from_arrays(self._numbers, self._texts, safe=False)


@kernel
def _spell(deals: Ints, holds: Ints, spelling: Ints, lengths: Ints) -> tuple[Ints, Ints]:
    offsets = np.zeros(len(deals) + 1, np.int32)
    text = np.empty(deals.size * spelling.shape[1], np.uint8)
    end = 0
    for deal in range(len(deals)):
        for position in range(deals.shape[1]):
            card = deals[deal, position]
            for letter in range(spelling.shape[1]):
                text[end + letter] = spelling[card, letter]
            end += lengths[card] * (holds[deal] >> position & 1)  # No branch: holds are hard to predict.
        end -= holds[deal] != 0  # Drop the last space.
        offsets[deal + 1] = end
    return offsets, text[:end]
