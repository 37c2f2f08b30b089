"""The feature's bet, its added line, and deals that show a split card."""

from dataclasses import replace
from fractions import Fraction

from pipeline.cards.deck import Deck
from pipeline.cards.notation import HAND_SIZE, JOKER, RANKS, card_name, parse_cards, rank_of, suit_of
from pipeline.errors import InputError, quoted
from pipeline.paytable.amounts import parse_pay
from pipeline.paytable.grammar import parse_hand
from pipeline.paytable.model import Line, Paytable, SplitCardFeature
from pipeline.paytable.pattern import Kind, Pattern

BET = 10
PAID_COINS = 5
ASSUMED_RATE = Fraction(1, 4)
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


def parse_deal(deck: Deck, text: str) -> list[int]:
    """Five cards, of which one may be split, as in "Qh Qd Jc/Qc 7s 3c"."""
    before, *after = (parse_cards(piece) for piece in text.split("/"))
    if not after:
        return deck.parse_deal(text)
    if len(after) > 1:
        raise InputError("a game has only one split card, with two faces.")
    if not (before and after[0]):
        raise InputError("a split card needs a face on each side of the slash, as in Jc/Qc.")
    faces, naturals = (before[-1], after[0][0]), deck.take(before[:-1] + after[0][1:])
    if len(naturals) != HAND_SIZE - 1:
        raise InputError(f"a deal has five cards, and {quoted(text)} has {len(naturals) + 1}. A split card is one.")
    shown = _split_showing(*faces)
    if set(faces) <= set(naturals):
        raise InputError(f"{SHOWN_NAMES[shown]} replaces one of its faces, so not every face can be dealt beside it.")
    return [*naturals[: len(before) - 1], shown, *naturals[len(before) - 1 :]]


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


def added_line(paytable: Paytable) -> Pattern | None:
    """The line that the feature adds, unless the ordinary game has it already."""
    deck, patterns = paytable.deck, paytable.game.patterns
    fives = [pattern for pattern in patterns if pattern.kind == Kind.FIVE_OF_A_KIND]
    if deck.jokers or not deck.wild_ranks:
        return None if fives else Pattern(Kind.FIVE_OF_A_KIND)
    five_wild = Pattern(Kind.FIVE_OF_A_KIND, deck.wild_ranks)
    return None if five_wild in fives or Pattern(Kind.FIVE_WILDS) in patterns else five_wild


def with_rate(paytable: Paytable, rate: Fraction) -> Paytable:
    return replace(paytable, split_card=replace(paytable.split_card or SplitCardFeature(), rate=rate))


def with_pay(paytable: Paytable, hand: str, pay: Fraction) -> Paytable:
    """Like `Paytable.with_pay`, but the hand may also be one that only the feature pays."""
    feature, pattern = paytable.split_card or SplitCardFeature(), parse_hand(hand)
    if pattern != added_line(paytable) and pattern not in dict(feature.pays):
        return paytable.with_pay(hand, pay)
    pays = {**dict(feature.pays), pattern: parse_pay(pay, pattern.name)}
    return replace(paytable, split_card=replace(feature, pays=tuple(pays.items())))


def with_meter(paytable: Paytable, hand: str, coins_paid: Fraction) -> Paytable:
    if parse_hand(hand) in paytable.game.patterns:
        return paytable.with_meter(hand, coins_paid)
    return with_pay(paytable, hand, coins_paid / PAID_COINS)


def feature_paytable(paytable: Paytable) -> Paytable:
    """What wins are paid from with the feature on: the five-coin column and the added line."""
    pays = dict(zip(paytable.game.patterns, paytable.face_pays(PAID_COINS), strict=True))
    pays |= dict(paytable.split_card.pays if paytable.split_card else ())
    lines = tuple(Line(pattern, (pay,)) for pattern, pay in pays.items())
    featured = replace(paytable, coins=(PAID_COINS,), lines=lines, published=None)
    if missing := added_line(featured):
        raise InputError(
            f"{paytable.origin or paytable.id}: Split Card adds a line, {missing.name}, and its pay is missing. "
            f'Give it with --pay "{missing.name}=200", or under [split_card] as pays = {{ "{missing.name}" = 200 }}.'
        )
    return featured


def rate_of(paytable: Paytable) -> Fraction:
    stated = paytable.split_card.rate if paytable.split_card else None
    return ASSUMED_RATE if stated is None else stated
