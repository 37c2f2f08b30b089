"""A game played one deal at a time, as the trainer takes it. A feature overrides the steps that it changes."""

import random
from collections.abc import Collection, Hashable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Protocol

import numpy as np

from pipeline.cards.notation import HAND_SIZE
from pipeline.engine.holds import RankedHolds
from pipeline.engine.places import final_sets
from pipeline.engine.pricing import price_paytable
from pipeline.games.variant import Bet
from pipeline.paytable.model import Paytable
from pipeline.paytable.pattern import Pattern


@dataclass(frozen=True)
class FinalHand:
    cards: list[int]
    line: Pattern | None
    win: Fraction  # In coins, with the next two, and before taxes and tips.
    multiplier: Fraction = Fraction(1)
    prize: Fraction = Fraction(0)


class Solved(Protocol):
    """What a cabinet needs of a solution."""

    bet: Bet

    def rank_in(self, state: Hashable, deal: Sequence[int]) -> RankedHolds: ...


class Cabinet:
    def __init__(self, solution: Solved) -> None:
        """Its bet is after taxes and tips."""
        self.solution, self.bet, self.state = solution, solution.bet, solution.bet.showing

    @property
    def stake(self) -> int:
        """The coins that the next deal takes."""
        return self.bet.coins * self.bet.plays

    @property
    def paytable(self) -> Paytable:
        """The pays of the deal in play, or of the last."""
        return self.bet.paid_from

    @property
    def showing(self) -> str:
        """What the player should know: of the deal in play, or else of the next."""
        return self.bet.variant.state_in_words(self.state) if self.bet.variant.state_label else ""

    @property
    def always_held(self) -> set[int]:
        return set()

    def for_fewer_coins(self, ordinary: "Cabinet") -> "Cabinet":
        """The same machine at a bet that does not turn the feature on."""
        return ordinary

    def deal(self, rng: random.Random) -> tuple[list[int], list[int]]:
        """The cards shown, and the rest of the deck in order. Until the draw, another deal may replace it."""
        deck = rng.sample(self.bet.paytable.deck.cards, self.bet.paytable.deck.card_count)
        return deck[:HAND_SIZE], deck[HAND_SIZE:]

    def rank(self, deal: Sequence[int]) -> RankedHolds:
        return self.solution.rank_in(self.state, deal)

    def draw(self, deal: Sequence[int], held: Collection[int], stub: list[int], rng: random.Random) -> list[FinalHand]:
        """Each play draws from its own copy of the stub."""
        stubs = [stub, *(rng.sample(stub, len(stub)) for _ in range(self.plays - 1))]
        return self.settle([self.fill(deal, held, each) for each in stubs], len(held) == HAND_SIZE, rng)

    @property
    def plays(self) -> int:
        return self.bet.plays

    def fill(self, deal: Sequence[int], held: Collection[int], stub: Sequence[int]) -> list[int]:
        drawn = iter(stub)
        return [card if position in held else next(drawn) for position, card in enumerate(deal)]

    def readings(self, hand: Sequence[int]) -> Sequence[Sequence[int]]:
        """The sets of five cards that a hand may be paid as."""
        return [hand]

    def settle(self, hands: Sequence[list[int]], are_dealt: bool, rng: random.Random) -> list[FinalHand]:
        """Pay them. A game with a memory moves on to its next state."""
        paytable, coins = self.paytable, self.bet.paid_coins
        sets = [
            np.bitwise_or.reduce(final_sets(paytable.game, np.array(self.readings(hand)), are_dealt)) for hand in hands
        ]
        lines = price_paytable(np.array(sets), paytable, coins).line_of.tolist()
        patterns, pays = [*paytable.game.patterns, None], [*paytable.face_pays(coins), Fraction(0)]
        return [FinalHand(hand, patterns[line], pays[line] * coins) for hand, line in zip(hands, lines, strict=True)]
