"""What a reader found, and the checks that make a Paytable of it. Every format ends here.

A draft has lines but no deck: its hands and titles are what `recognize` tells the deck from. `finish` then reads the
hands again, as "Four Wilds" means four deuces in one game and four sevens in another.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from pathlib import PurePath
from typing import NamedTuple

from pipeline import notices
from pipeline.cards.deck import Deck
from pipeline.errors import InputError, located, quoted
from pipeline.paytable.amounts import rounded_pay
from pipeline.paytable.grammar import find_hand, says_natural_royal
from pipeline.paytable.model import MAX_COINS, MAX_NAME_LENGTH, Line, Paytable, Published, UsualPlay
from pipeline.paytable.money import MONEY_KEYS, Money, read_money
from pipeline.paytable.pattern import Kind, Pattern
from pipeline.paytable.section import Entry, Section, read_lines
from pipeline.spelling import option

from .features import FEATURE_KEYS
from .games import find_game

USUAL_JACKPOT = 4000  # The royal's, for five coins. Lists often print it among pays per coin.
_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff\u2028\u2029]")  # Controls, surrogates and line breaks.


class Aside(NamedTuple):
    """What stands beside a paytable and is none of its lines: a row below it, or another program's key."""

    where: str
    text: str
    is_key: bool = False  # Its words are keys, which say what its numbers are. Prose may have any.


@dataclass
class Draft:
    id: str
    origin: str
    entries: list[Entry]
    name: str | None = None
    coins: tuple[int, ...] | None = None
    assumed_coins: tuple[int, ...] = ()
    published: Published | None = None
    money: Money | None = None
    played: UsualPlay = UsualPlay()  # noqa: RUF009 - it is frozen.
    without: Sequence[str] | None = None  # The ranks removed, if anybody has said.
    titles: Sequence[str] = ()  # What names it, the nearest first.
    surroundings: Sequence[str] = ()  # What may be about it: notes, an earlier table's title, the file's name.
    notes: Sequence[Aside] = ()
    large_bet: int | None = None  # Where the pays are for more than five coins. They are kept as if for five.
    units: str = ""  # How a printed table's numbers were understood.

    def __post_init__(self) -> None:
        columns = [len(entry.pay) for entry in self.entries if isinstance(entry.pay, list)]
        usual_length = min(max(columns, key=columns.count), MAX_COINS) if columns else 0
        self.bets = self.coins or tuple(range(1, usual_length + 1)) or (MAX_COINS,)
        self.entries = _with_wild_royal_named([_rounded(entry) for entry in self.entries])
        self.lines = read_lines(self.entries, self.bets)
        if not self.lines:
            raise InputError('there are no pays. List each hand with its pay, as in "Full House" = 9.')

    @property
    def hands(self) -> list[str]:
        """As they were written."""
        return [entry.hand for entry in self.entries]

    def finish(self, game_id: str, deck: Deck) -> Paytable:
        name = self.name or self.id
        deck = Deck.from_names(deck.wild_names, deck.jokers, self.without or ())
        for what, text in (("id", self.id), ("name", name), ("game", game_id)):
            check_label(what, text)
        return Paytable(
            self.id,
            name,
            game_id,
            deck,
            self.bets,
            read_lines(self.entries, self.bets, deck),  # What "Four Wilds" means depends on the deck.
            self.published,
            money=self.money,
            origin=self.origin,
            played=self.played,
            assumed_coins=self.assumed_coins,
        )


def _rounded(entry: Entry) -> Entry:
    if isinstance(entry.pay, list):
        return entry._replace(pay=[rounded_pay(pay, entry.hand) for pay in entry.pay])
    return entry._replace(pay=rounded_pay(entry.pay, entry.hand))


def _with_wild_royal_named(entries: list[Entry]) -> list[Entry]:
    """Beside a natural royal that pays far more, a plain one is the wild one."""
    royals = [entry for entry in entries if find_hand(entry.hand) == Pattern(Kind.ROYAL_FLUSH)]
    plain = [entry for entry in royals if len(royals) == 2 and not says_natural_royal(entry.hand)]
    if len(plain) != 1:
        return entries
    (wild,) = plain
    if 2 * _top_pay(wild) > max(map(_top_pay, royals)):
        return entries
    notices.tell(f"{wild.where}: {quoted(wild.hand)} is read as the wild royal, as the natural one has its own line.")
    return [entry._replace(hand="Wild Royal Flush") if entry is wild else entry for entry in entries]


def _top_pay(entry: Entry) -> Fraction:
    bets = (1,) * (len(entry.pay) if isinstance(entry.pay, list) else 1)
    return read_lines([entry], bets)[0].pays[-1]


def warn_of_low_royal(paytable: Paytable, origin: str) -> None:
    """Lists of machines print the one-coin column, and leave the royal's bonus unsaid."""
    if paytable.coins == (MAX_COINS,) and Line(Pattern(Kind.ROYAL_FLUSH), (Fraction(250),)) in paytable.lines:
        notices.warn(
            f"{origin}: the royal is listed at 250 a coin, but at five coins it usually pays 800. "
            f"That is set by {option('pay', 'Royal Flush=800')}."
        )
        notices.assume(
            "A pay that no option sets is taken as listed for five coins, though a royal of 250 is usually for fewer."
        )


def check_label(what: str, text: str) -> None:
    if not text.strip() or len(text) > MAX_NAME_LENGTH or _UNPRINTABLE.search(text):
        raise InputError(f"the {what} must be 1 to {MAX_NAME_LENGTH} printable characters: {quoted(text)}.")


KEYS = (
    "id",
    "name",
    "game",
    "wild",
    "jokers",
    "without",
    "coins",
    "assumed_coins",
    "pays",
    "published",
    "money",
    "played",
    *FEATURE_KEYS,
)


def read_draft(document: Section, default_id: str, origin: str) -> Draft:
    document.allow_only(KEYS)
    if "pays" not in document.values:
        raise InputError('there is no [pays] section. Add one, with lines such as "Full House" = 9.')
    stated_id = document.get("id", str)
    return Draft(
        id=default_id if stated_id is None else stated_id,
        origin=origin,
        entries=document.section("pays").entries(),
        name=document.get("name", str),
        titles=[title for key in ("game", "name") if (title := document.get(key, str))],
        surroundings=[PurePath(origin).stem],
        without=stated_without(document),
        coins=_read_coins(document, "coins"),
        assumed_coins=_read_coins(document, "assumed_coins") or (),
        published=_read_published(document),
        money=_read_money(document),
        played=_read_played(document),
    )


def stated_deck(document: Section, origin: str) -> Deck | None:
    """The deck that the file's `game`, `wild` and `jokers` give, if they give one."""
    game = find_game(document.get("game", str) or "")
    wild, jokers = document.get("wild", list), document.get("jokers", int)
    if wild is None and jokers is None:
        return game.deck if game else None
    usual = game.deck if game else Deck()
    with located(document.where("wild")):
        wild_cards = usual.wild_cards if wild is None else Deck.from_names(map(str, wild)).wild_cards
    with located(document.where("jokers")):
        deck = Deck(wild_cards, usual.jokers if jokers is None else Deck.from_names((), jokers).jokers)
    if game and deck != usual:
        notices.warn(f"{origin}: using {deck.describe()}, although {game.name} has {usual.describe()}.")
    return deck


def stated_without(document: Section) -> tuple[str, ...] | None:
    names = document.get("without", list)
    with located(document.where("without")):
        return None if names is None else tuple(Deck.from_names(without=map(str, names)).without_names)


def _read_coins(document: Section, key: str) -> tuple[int, ...] | None:
    coins = document.get(key, list)
    if coins is None:
        return None
    in_range = all(type(bet) is int and 1 <= bet <= MAX_COINS for bet in coins)
    if not (coins and in_range and coins == sorted(set(coins))):
        raise InputError(f"{document.where(key)}: {key} must list bets from 1 to {MAX_COINS} in rising order.")
    return tuple(coins)


def _read_published(document: Section) -> Published | None:
    if "published" not in document.values:
        return None
    section = document.section("published")
    section.allow_only(("percent", "source"))
    percent = str(section.values.get("percent", "")).strip().removesuffix("%")
    if not re.fullmatch(r"[0-9]{1,12}(\.[0-9]{1,20})?", percent):
        raise InputError(f'{document.where("published")}: [published] needs a return, as in percent = "99.54".')
    return Published(percent, section.get("source", str))


def _read_played(document: Section) -> UsualPlay:
    section = document.section("played")
    section.allow_only(("coins", "plays"))
    for key in section.values:
        if (section.get(key, int) or 0) < 1:
            raise InputError(f"{section.where(key)}: {key} must be 1 or more.")
    return UsualPlay(**section.values)


def _read_money(document: Section) -> Money | None:
    section = document.section("money")
    section.allow_only(MONEY_KEYS)
    with located(document.where("money")):
        return read_money(section.values)
