"""California High/Low Split. `rules` is "standard" or "cardroom", and the bug is written Jk."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from fractions import Fraction

from pipeline.blocks import Blocks, Cell, Heading, Held, Help, Marked, Note, Table
from pipeline.cards.notation import HAND_SIZE, card_name, format_cards
from pipeline.errors import InputError, quoted
from pipeline.paytable.amounts import format_exact, format_percent
from pipeline.questions.options import Cards, as_text, one_of, question, several
from pipeline.questions.sections import HELD_CARDS
from pipeline.results import NOT_A_KEY, Result, Row, plain
from pipeline.spelling import option

from .ranking import rank_high, rank_low
from .rules import (
    DECK,
    NO_LOW,
    WHOLE_POT,
    Policy,
    Rules,
    SeatResult,
    check_players,
    divide_pot,
    parse_holds,
    standard_error,
)

_CHECKING_GAMES = 100_000


class _ByPlayer(Result):
    """A result whose main table has a row for each player."""

    players: tuple[object, ...]

    def rows(self) -> list[Row]:
        return list(plain(self.players))


@dataclass(frozen=True)
class ShownHand:
    cards: str
    high: str
    low: str | None
    bug_for_high: str | None  # The rank that it played as.
    bug_for_low: str | None
    high_share: Fraction
    low_share: Fraction
    share: Fraction
    share_exact: str
    chips: int | None


@dataclass(frozen=True, repr=False)
class Showdown(_ByPlayer):
    rules: Rules
    pot: int | None
    players: tuple[ShownHand, ...]

    headline = ("rules", "players")

    def layout(self) -> Blocks:
        yield Table([_seat(hand) for hand in self.players], "seats", text_only=("High", "Low", "Bug"))
        for number, hand in enumerate(self.players, 1):  # A page may be too narrow for those columns.
            bug = f" The bug played as {words}." if (words := _bug_in_words(hand)) else ""
            yield Help(f"Player {number} has {hand.high} for high, and {hand.low or 'nothing'} for low.{bug}")


@question
def showdown(hands: Iterable[Cards], *, pot: int | None = None, rules: str = Rules.STANDARD) -> Showdown:
    """Name each player's high and low in High/Low, and divide the pot.

    hands   five cards for each player, in seat order from the dealer's left. Jk is the bug
    pot     a number of chips to divide too
    rules   "standard" or "cardroom"
    """
    rule_set = one_of(Rules, rules, "rules")
    seats, _ = parse_holds(list(map(as_text, several(hands))))
    for player, cards in enumerate(seats, 1):
        if len(cards) != HAND_SIZE:
            raise InputError(f"a showdown takes five cards from each player, and player {player} has {len(cards)}.")
    highs, lows = list(map(rank_high, seats)), [rank_low(cards, rule_set) for cards in seats]

    def divide(chips: int, seat: int) -> tuple[int, int]:
        """What the seat wins of so many chips for high, and for low."""
        for_high, for_low = [0] * len(seats), [0] * len(seats)
        divide_pot(
            chips, [high.value for high in highs], [low.value if low else NO_LOW for low in lows], for_high, for_low
        )
        return for_high[seat], for_low[seat]

    def shown(seat: int) -> ShownHand:
        high, low = highs[seat], lows[seat]
        high_share, low_share = (Fraction(chips, WHOLE_POT) for chips in divide(WHOLE_POT, seat))
        return ShownHand(
            cards=format_cards(seats[seat]),
            high=str(high),
            low=str(low) if low else None,
            bug_for_high=high.bug_name,
            bug_for_low=low.bug_name if low else None,
            high_share=high_share,
            low_share=low_share,
            share=high_share + low_share,
            share_exact=format_exact(high_share + low_share),
            chips=pot and sum(divide(pot, seat)),
        )

    return Showdown(rule_set, pot, tuple(map(shown, range(len(seats)))))


@dataclass(frozen=True)
class HoldShare:
    cards: str
    share: Fraction
    standard_error: float  # Of the share; 0 if it is exact.
    high: Fraction  # The chance of winning or tying for high.
    low: Fraction
    scoop: Fraction  # The chance of taking the whole pot.
    share_exact: str | None


@dataclass(frozen=True, repr=False)
class PotShares(_ByPlayer):
    rules: Rules
    exact: bool
    showdowns: int
    seed: int | None
    players: tuple[HoldShare, ...]

    headline = ("rules", "exact", "showdowns", "players")

    def layout(self) -> Blocks:
        if self.exact:
            yield Heading(f"Exact, over all {self.showdowns:,} ways to draw ({self.rules} rules)")
        else:
            yield Heading(f"Sampled: {self.showdowns:,} showdowns, seed {self.seed} ({self.rules} rules)")
        rows = [
            {
                "Hold": each.cards,
                "Share": format_percent(each.share, 4),
                "Exactly": each.share_exact,
                "Standard error": None if self.exact else f"{each.standard_error:.4%}",
                "High": format_percent(each.high, 4),
                "Low": format_percent(each.low, 4),
                "Scoop": format_percent(each.scoop, 4),
            }
            for each in self.players
        ]
        yield Table(rows)
        yield Note("High and Low are the chances of winning or tying for that half.")


@question
def equity(
    holds: Iterable[Cards], *, dead: Cards = "", samples: int | None = None, seed: int = 0, rules: str = Rules.STANDARD
) -> PotShares:
    """Pot shares of known holds in High/Low. Exact up to 100 million ways to draw, and sampled beyond.

    holds           the cards that each player keeps before drawing to five
    dead            cards known to be out of the deck
    samples, seed   sample so many showdowns, even if they could all be counted
    rules           "standard" or "cardroom"
    """
    from . import equity as engine

    rule_set = one_of(Rules, rules, "rules")
    texts = list(map(as_text, several(holds)))
    exact, count, held, tallies = engine.equity(texts, as_text(dead), rule_set, samples, seed)
    players = tuple(
        HoldShare(
            cards=format_cards(cards),
            share=(share := Fraction(chips, count * WHOLE_POT)),
            standard_error=0 if exact else standard_error(count, chips, squares) / WHOLE_POT,
            high=Fraction(highs, count),
            low=Fraction(lows, count),
            scoop=Fraction(scoops, count),
            share_exact=format_exact(share) if exact else None,
        )
        for cards, (chips, squares, highs, lows, scoops) in zip(held, tallies.tolist(), strict=True)
    )
    return PotShares(rule_set, exact, count, None if exact else seed, players)


@dataclass(frozen=True)
class DrawShare:
    cards: tuple[str, ...]
    share: float


@dataclass(frozen=True, repr=False)
class DrawAnalysis(Result):
    rules: Rules
    model: str
    players: int
    deal: str
    deal_class: str
    exact: bool
    model_error: float  # What the best hold took in games with real cards, less its share here.
    standard_error: float
    checking_games: int
    holds: tuple[DrawShare, ...]  # Best first.
    model_note: str = field(metadata=NOT_A_KEY)

    headline = ("deal", "players", "holds")

    def rows(self) -> list[Row]:
        return [{"hold": " ".join(hold.cards), "share": hold.share, "model": self.model} for hold in self.holds]

    def layout(self) -> Blocks:
        yield Heading(f"{self.deal}, {self.players} players, {self.rules} rules")
        rows: list[dict[str, Cell]] = [
            {
                "Hold": Held.of(self.deal, " ".join(hold.cards)),
                "Draw": 5 - len(hold.cards),
                "Share": f"{hold.share:.2%}",
            }
            for hold in self.holds
        ]
        yield Table(rows, "tall")
        yield Note(
            f"{self.model_note} In {self.checking_games:,} games with real cards, the best hold took "
            f"{self.holds[0].share + self.model_error:.2%} (standard error {self.standard_error:.2%})."
        )
        yield HELD_CARDS


@question
def analyze_high_low_hand(cards: Cards, *, players: int, rules: str = Rules.STANDARD) -> DrawAnalysis:
    """The legal draws of a deal in High/Low, by pot share against unknown hands.

    cards     the five that were dealt, such as "Ac 2d 3h 7s Kc"
    players   at the table, from 3 to 8
    rules     "standard" or "cardroom"
    """
    rule_set, deal = one_of(Rules, rules, "rules"), DECK.parse_deal(as_text(cards))
    check_players(players)

    from .draws import rank_draws
    from .showdowns import model_error_of
    from .strategy import MODEL, MODEL_NOTE, load_strategy

    strategy = load_strategy(rule_set, players)
    deal_class, draws = rank_draws(strategy, deal)
    real = model_error_of(strategy, deal, next(iter(draws)), _CHECKING_GAMES)
    return DrawAnalysis(
        rules=rule_set,
        model=MODEL,
        players=players,
        deal=format_cards(deal),
        deal_class=deal_class,
        exact=False,
        model_error=real.error,
        standard_error=real.standard_error,
        checking_games=_CHECKING_GAMES,
        holds=tuple(DrawShare(tuple(map(card_name, kept)), share) for kept, share in draws.items()),
        model_note=MODEL_NOTE,
    )


@dataclass(frozen=True, repr=False)
class TableSimulation(_ByPlayer):
    rules: Rules
    games: int
    seed: int
    players: tuple[SeatResult, ...]

    headline = ("rules", "games", "players")

    def layout(self) -> Blocks:
        yield Heading(
            f"Sampled: {self.games:,} games, seed {self.seed}, {self.rules} rules. Ante 1; bets of 2, then 4."
        )
        rows = [
            {
                "Policy": str(seat.policy),
                "Chips a game": f"{seat.chips_per_game:+.4f}",
                "Standard error": f"{seat.standard_error:.4f}",
                "Folds": f"{seat.folds / self.games:.1%}",
            }
            for seat in self.players
        ]
        yield Table(rows)


@question
def simulate_high_low(
    *,
    players: int,
    games: int = 200_000,
    policies: str | Iterable[str] = tuple(Policy),
    seed: int = 0,
    rules: str = Rules.STANDARD,
) -> TableSimulation:
    """Play whole tables of High/Low from one real deck.

    players       at the table, from 3 to 8
    games, seed   how many to play, and which random cards
    policies      "share", "call" or "naive", for the players in turn, repeating
    rules         "standard" or "cardroom"
    """
    check_players(players)
    rule_set = one_of(Rules, rules, "rules")
    names = [name.strip().lower() for listed in several(policies) for name in listed.split(",")]
    if not set(names) <= set(Policy) or not 0 < len(names) <= players:
        raise InputError(
            f"{option('policies')} is {quoted(','.join(names))}. List up to {players} of: {', '.join(Policy)}."
        )

    from .showdowns import simulate
    from .strategy import load_strategy

    seated = list(map(Policy, names * players))[:players]
    return TableSimulation(rule_set, games, seed, simulate(load_strategy(rule_set, players), seated, games, seed))


def _bug_in_words(hand: ShownHand) -> str:
    sides = {"high": hand.bug_for_high, "low": hand.bug_for_low}
    return " and ".join(f"{rank} for {side}" for side, rank in sides.items() if rank)


def _seat(hand: ShownHand) -> dict[str, Cell]:
    shares = {"high": hand.high_share, "low": hand.low_share}
    return {
        "Hand": Held.of(hand.cards),
        "High": hand.high,
        "Low": hand.low or "no low",
        "Bug": _bug_in_words(hand) or None,
        "Wins": Marked(" and ".join(side for side, share in shares.items() if share), "good"),
        "Share": str(hand.share),
        "Chips": hand.chips,
    }
