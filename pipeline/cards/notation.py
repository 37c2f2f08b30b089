"""Cards as numbers and as text.

A card is `4 * rank + suit`, with ranks from 0 (deuce) to 12 (ace). Jokers are 52 and up, and count as rank 13.
"""

import re
from collections.abc import Iterable

from pipeline.errors import InputError, quoted

RANKS = "23456789TJQKA"
SUITS = "cdhs"
SUIT_WORDS = ("Clubs", "Diamonds", "Hearts", "Spades")
DEUCE, TEN, JACK, KING, ACE, JOKER_RANK = 0, 8, 9, 11, 12, 13
JOKER = 52
MAX_JOKERS = 5
HAND_SIZE = 5

_SUIT_SYMBOLS = str.maketrans("♣♦♥♠♧♢♡♤", "cdhscdhs", "\ufe0e\ufe0f")
SEPARATORS = " ,;|-[]()'\""
_BETWEEN = rf"[\s{re.escape(SEPARATORS)}]*"
_CARD = re.compile(rf"{_BETWEEN}(joker|jk|bug|(?:10|[2-9tjqka])[cdhs]|[cdhs](?:10|[2-9tjqka])){_BETWEEN}")


def rank_of(card: int) -> int:
    return min(card // 4, JOKER_RANK)


def suit_of(card: int) -> int:
    return card % 4


def card_name(card: int) -> str:
    return "Jk" if card >= JOKER else RANKS[rank_of(card)] + SUITS[suit_of(card)]


CARD_NAMES = tuple(map(card_name, range(JOKER + MAX_JOKERS)))


def format_cards(cards: Iterable[int]) -> str:
    return " ".join(map(card_name, cards))


def format_held(deal: Iterable[int], hold: int = 2**HAND_SIZE - 1) -> str:
    """The cards at the positions that the mask `hold` keeps."""
    return format_cards(card for position, card in enumerate(deal) if hold >> position & 1)


def with_symbols(cards: str) -> str:
    """As a card shows it: 10♠ for Ts."""
    return cards.translate(str.maketrans(SUITS, "♣♦♥♠")).replace("T", "10")


def parse_cards(text: str) -> list[int]:
    """Read `As Td 2c`, `AS,10D,2C`, `A♠T♦2♣`, `SA DT C2` and the like. Every joker comes back as `JOKER`."""
    plain = text.strip().lower().translate(_SUIT_SYMBOLS)
    cards, position = [], 0
    while position < len(plain):
        match = _CARD.match(plain, position)
        if not match:
            raise InputError(
                f"cannot read a card at {quoted(plain[position:])}. "
                "Write a rank (2-9, T, J, Q, K, A) and a suit (c, d, h, s), as in 'As Td 2c', or 'Jk'."
            )
        name = match[1].replace("10", "t")
        name = name[::-1] if name[0] in SUITS else name
        is_joker = name in ("jk", "joker", "bug")
        cards.append(JOKER if is_joker else 4 * RANKS.index(name[0].upper()) + SUITS.index(name[1]))
        position = match.end()
    return cards
