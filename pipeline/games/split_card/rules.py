"""The split card's two faces, and deals that show it."""

from pipeline.cards.deck import Deck
from pipeline.cards.notation import HAND_SIZE, JOKER, RANKS, card_name, parse_cards, rank_of, suit_of
from pipeline.errors import InputError, quoted

BET = 10
LOWER, SAME, HIGHER = range(3)  # The second face.

# A split card as the player sees it is one number past the jokers: two for each card, of which the
# second shows the next rank up as well.
FIRST_SPLIT = 54
SPLITS = range(FIRST_SPLIT, FIRST_SPLIT + 2 * JOKER)


def second_face(card: int, face: int) -> int:
    return (card + 4 * (face - SAME)) % JOKER


def shown_split(card: int, face: int) -> int:
    return FIRST_SPLIT + 2 * (second_face(card, face) if face == LOWER else card) + (face != SAME)


def faces_of(shown: int) -> tuple[int, ...]:
    """The one face of an ordinary card, or the two of a split card."""
    card, differs = divmod(shown - FIRST_SPLIT, 2)
    return (card, second_face(card, SAME + differs)) if shown in SPLITS else (shown,)


SHOWN_NAMES = tuple("/".join(map(card_name, faces_of(shown))) for shown in range(SPLITS.stop))


def parse_shown(text: str) -> list[int]:
    """Any number of cards, one of which is split, as in "Qh Jc/Qc"."""
    before, after, *others = map(parse_cards, text.split("/"))
    if others:
        raise InputError("a game has only one split card, with two faces.")
    if not (before and after):
        raise InputError("a split card needs a face on each side of the slash, as in Jc/Qc.")
    return [*before[:-1], _split_showing(before[-1], after[0]), *after[1:]]


def parse_deal(deck: Deck, text: str) -> list[int]:
    """Five cards, one of which is split, as in "Qh Qd Jc/Qc 7s 3c"."""
    cards = parse_shown(text)
    shown = max(cards)
    deal = deck.take([card for card in cards if card != shown])
    if len(cards) != HAND_SIZE:
        raise InputError(f"a deal has five cards, and {quoted(text)} has {len(cards)}. A split card is one.")
    if set(faces_of(shown)) <= set(deal):
        raise InputError(f"{SHOWN_NAMES[shown]} replaces one of its faces, so not every face can be dealt beside it.")
    deal.insert(cards.index(shown), shown)
    return deal


def _split_showing(first: int, second: int) -> int:
    written = f"{card_name(first)}/{card_name(second)}"
    if JOKER in (first, second):
        raise InputError(f"{written}: a joker is never split.")
    if suit_of(first) != suit_of(second):
        raise InputError(f"{written}: both faces of a split card have the same suit.")
    face = (rank_of(second) - rank_of(first) + SAME) % len(RANKS)
    if face > HIGHER:
        raise InputError(f"{written}: the faces of a split card are at most one rank apart.")
    return shown_split(first, face)
