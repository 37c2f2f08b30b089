"""A game played one deal at a time, as the trainer takes it. A feature overrides the steps that it changes."""

import random
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from pipeline.cards.notation import HAND_SIZE
from pipeline.engine.holds import RankedHolds
from pipeline.engine.pricing import price_paytable
from pipeline.engine.scoring import line_sets
from pipeline.paytable.model import Paytable
from pipeline.paytable.pattern import Pattern
from pipeline.runtime.arrays import Ints
from pipeline.variants.solution import Solution


@dataclass(frozen=True)
class FinalHand:
    cards: list[int]
    line: Pattern | None
    win: Fraction  # The coins that the player keeps.


class Cabinet:
    def __init__(self, solution: Solution) -> None:
        """The solution of a bet after taxes and tips."""
        self.solution, self.bet = solution, solution.bet

    @property
    def stake(self) -> int:
        """The coins that the next deal takes."""
        return self.bet.coins * self.bet.plays

    @property
    def paytable(self) -> Paytable:
        """The pays of the next deal."""
        return self.bet.paid_from

    @property
    def showing(self) -> str:
        """What the player should know before the next deal."""
        return ""

    @property
    def state_text(self) -> str | None:
        """In a game with a memory, its state as `hand` takes it."""
        return None

    @property
    def always_held(self) -> set[int]:
        return set()

    def for_fewer_coins(self, ordinary: "Cabinet") -> "Cabinet":
        """The same machine at a bet that does not turn the feature on."""
        return ordinary

    def deal(self, rng: random.Random) -> tuple[list[int], list[int]]:
        """The cards shown, and the rest of the deck in order."""
        deck = rng.sample(self.bet.paytable.deck.cards, self.bet.paytable.deck.card_count)
        return deck[:HAND_SIZE], deck[HAND_SIZE:]

    def rank(self, deal: Sequence[int]) -> RankedHolds:
        return self.solution.rank(deal)

    def draw(self, deal: Sequence[int], held: Collection[int], stub: list[int], rng: random.Random) -> list[FinalHand]:
        """Each play draws from its own copy of the stub."""
        stubs = [stub, *(rng.sample(stub, len(stub)) for _ in range(self.bet.plays - 1))]
        hands = [self.fill(deal, held, each) for each in stubs]
        paytable, coins = self.paytable, self.bet.paid_coins
        lines = [self.line_of(hand, held) for hand in hands]
        pays = self.settle(lines, rng)
        return [
            FinalHand(hand, [*paytable.game.patterns, None][line], paytable.kept(pay, coins) * coins)
            for hand, line, pay in zip(hands, lines, pays, strict=True)
        ]

    def fill(self, deal: Sequence[int], held: Collection[int], stub: Sequence[int]) -> list[int]:
        drawn = iter(stub)
        return [card if position in held else next(drawn) for position, card in enumerate(deal)]

    def line_of(self, hand: Sequence[int], held: Collection[int]) -> int:
        qualified = np.bitwise_or.reduce(self.score(np.array(self.readings(hand))), keepdims=True)
        return int(price_paytable(qualified, self.paytable, self.bet.paid_coins).line_of[0])

    def score(self, hands: Ints) -> Ints:
        return line_sets(self.paytable.game, hands)

    def readings(self, hand: Sequence[int]) -> Sequence[Sequence[int]]:
        """The sets of five cards that a hand may be paid as."""
        return [hand]

    def settle(self, lines: Sequence[int], rng: random.Random) -> list[Fraction]:
        """What each hand pays before taxes and tips. A game with a memory moves on to its next state."""
        pays = [*self.paytable.face_pays(self.bet.paid_coins), Fraction(0)]
        return [pays[line] for line in lines]
