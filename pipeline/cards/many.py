"""A million deals at once, to and from one Arrow column of text. `notation.py` reads one, and defines the result."""

from contextlib import suppress

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pipeline.errors import InputError
from pipeline.runtime.arrays import Bools, Ints
from pipeline.runtime.jit import kernel

from .deck import Deck
from .notation import CARD_NAMES, HAND_SIZE, JACK, JOKER, KING, RANKS, SEPARATORS, SUITS, parse_cards
from .subsets import HOLD_ALL, HOLD_BITS

NO_CARD = -1
UNREAD = -2  # In the first column of a row that is not up to five cards.

_SEPARATOR, _OTHER = 20, 21
_KINDS = np.full(256, _OTHER, np.int8)  # By byte: a rank, then a suit, or one of those two.
_KINDS[list(f"{RANKS}{SUITS}".lower().encode())] = range(len(RANKS + SUITS))
_KINDS[list(SEPARATORS.encode())] = _SEPARATOR
_FIRST_SUIT = len(RANKS)


def parse_many(texts: pa.Array) -> Ints:
    """(n, 5) cards, with NO_CARD after the last. Jokers are numbered apart, in order."""
    plain = pc.replace_substring(pc.ascii_lower(texts.fill_null("").cast(pa.large_string())), "10", "t")
    if not pc.all(pc.string_is_ascii(plain)).as_py():
        for symbol, suit in zip("♣♦♥♠", SUITS, strict=True):
            plain = pc.replace_substring(plain, symbol, suit)
    _, starts, content = plain.buffers()
    starts = np.frombuffer(starts, np.int64)[plain.offset :][: len(plain) + 1]
    cards = _parse(_KINDS[np.frombuffer(content or b"", np.uint8)], starts)
    unread = np.flatnonzero(cards[:, 0] == UNREAD)
    unusual = plain.take(unread).dictionary_encode()
    read_slowly = np.array([_parse_one(text) for text in unusual.dictionary.to_pylist()], np.int8)
    cards[unread] = read_slowly.reshape(-1, HAND_SIZE)[unusual.indices.to_numpy()]
    are_jokers = cards >= JOKER
    return np.where(are_jokers, JOKER - 1 + np.cumsum(are_jokers, axis=1, dtype=np.int8), cards)


def as_masks(cards: Ints) -> Ints:
    return np.asarray(np.bitwise_or.reduce(np.where(cards >= 0, 1 << np.maximum(cards, 0).astype(np.int64), 0), axis=1))


def are_deals(deck: Deck, cards: Ints) -> Bools:
    """Five different cards of the deck."""
    return np.asarray(np.bitwise_count(as_masks(cards) & sum(1 << card for card in deck.cards)) == HAND_SIZE)


def find_holds(deals: Ints, held: Ints) -> Ints:
    """For each row, the mask of the deal's positions that have the held cards; or -1 if they are not all there once."""
    kept = as_masks(held)[:, None] >> np.maximum(deals, 0) & 1
    fits = (kept.sum(axis=1) == (held >= 0).sum(axis=1)) & (held[:, 0] != UNREAD)
    return np.where(fits, kept @ HOLD_BITS, -1)


def move_holds(holds: Ints, origins: Ints) -> Ints:
    """The same holds, where bit i is for the card that was at position `origins[:, i]`."""
    return (holds[:, None] >> origins & 1) @ HOLD_BITS


def _parse_one(text: str) -> list[int]:
    with suppress(InputError):
        if len(cards := parse_cards(text)) <= HAND_SIZE:
            return cards + [NO_CARD] * (HAND_SIZE - len(cards))
    return [UNREAD] * HAND_SIZE


@kernel
def _parse(kinds: Ints, starts: Ints) -> Ints:
    """Only the usual forms: a rank and a suit in either order, or "jk"."""
    cards = np.full((len(starts) - 1, HAND_SIZE), NO_CARD, np.int8)
    for row in range(len(cards)):
        count, at = 0, starts[row]
        while at < starts[row + 1]:
            if kinds[at] == _SEPARATOR:
                at += 1
                continue
            first, second = kinds[at], kinds[at + 1] if at + 1 < starts[row + 1] else _OTHER
            is_joker = first == JACK and second == KING
            first, second = min(first, second), max(first, second)
            if count == HAND_SIZE or not (is_joker or first < _FIRST_SUIT <= second < _FIRST_SUIT + 4):
                cards[row] = UNREAD
                break
            cards[row, count] = JOKER if is_joker else 4 * first + second - _FIRST_SUIT
            count, at = count + 1, at + 2
    return cards


def cards_column(deals: Ints, holds: Ints | None = None, names: tuple[str, ...] = CARD_NAMES) -> pa.Array:
    """The held cards of each deal (n, 5), such as "As Td"; by default all five. A card indexes `names`."""
    holds = np.full(len(deals), HOLD_ALL, np.uint8) if holds is None else holds
    spelling = np.array([f"{name} ".encode() for name in names]).view(np.uint8).reshape(len(names), -1)
    offsets, text = _spell(deals.astype(np.uint8), holds, spelling, np.array([len(name) + 1 for name in names]))
    return pa.StringArray.from_buffers(len(deals), pa.py_buffer(offsets), pa.py_buffer(text))


def holds_column(deals: Ints, holds: Ints) -> pa.Array:
    """The same for a whole strategy, as a dictionary: thousands of deals hold "Js Jh", and it is spelt once."""
    coded = pa.array(_held_cards(deals, holds)).dictionary_encode()
    cards = coded.dictionary.to_numpy().astype("<i8")[:, None].view(np.int8)[:, :HAND_SIZE] - 1
    texts = cards_column(np.maximum(cards, 0), ((cards >= 0) @ HOLD_BITS).astype(np.uint8))
    return pa.DictionaryArray.from_arrays(coded.indices, texts, safe=False)


@kernel
def _held_cards(deals: Ints, holds: Ints) -> Ints:
    """A byte for each, counting the cards from 1, with the first in the lowest."""
    keys = np.empty(len(deals), np.int64)
    for deal in range(len(deals)):
        key = 0
        for position in range(HAND_SIZE - 1, -1, -1):
            is_held = holds[deal] >> position & 1
            key = key << 8 * is_held | (deals[deal, position] + 1) * is_held
        keys[deal] = key
    return keys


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
