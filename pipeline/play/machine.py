"""The trainer's machine: a small state machine with no screen. A button that is not lit does nothing."""

import random
from dataclasses import dataclass, replace
from enum import Enum, auto
from fractions import Fraction
from itertools import combinations

import numpy as np

from pipeline.cards.notation import HAND_SIZE, JOKER, rank_of
from pipeline.engine.holds import HandAnalysis, Hold, analyze_hand
from pipeline.engine.pricing import price_paytable
from pipeline.engine.scoring import line_sets
from pipeline.paytable.double_up import NO_DOUBLE_UP, DoubleUp
from pipeline.paytable.model import Paytable
from pipeline.paytable.money import Money
from pipeline.paytable.pattern import Pattern
from pipeline.variants.split_card import rules as split_rules
from pipeline.variants.split_card.analysis import SplitGame

COIN_SIZES = tuple(Fraction(cents, 100) for cents in (5, 25, 50, 100, 500))
HARD_MARGIN = Fraction(1, 40)  # Of a bet, between the best hold and the next.
_HARD_TRIES = 30


class State(Enum):
    BETTING = auto()
    HOLDING = auto()
    WON = auto()  # The win may be doubled. Any bet collects it.
    DOUBLING = auto()
    CASHED_OUT = auto()


@dataclass(frozen=True)
class Verdict:
    deal: tuple[str, ...]
    held: Hold
    best: Hold
    cost: Fraction  # In coins. A tied hold costs nothing.


class Machine:
    def __init__(
        self,
        paytable: Paytable,
        bet: int,
        credits: int,
        rng: random.Random,
        hard: bool = False,
        caps: DoubleUp = NO_DOUBLE_UP,
    ) -> None:
        """A bet of 10 plays Split Card, and adds that bet to the machine."""
        money = paytable.money or Money()
        self.money = replace(money, denomination=money.denomination or Fraction(1, 4))
        self.paytable, self.bets = replace(paytable, money=self.money), sorted({*paytable.coins, bet})
        self.bet, self.credits, self.rng, self.hard, self.caps = bet, Fraction(credits), rng, hard, caps
        self.state, self.win, self.doubled = State.BETTING, Fraction(0), 0
        self.cards: list[int | None] = [None] * HAND_SIZE  # As shown; None is face down.
        self.held: set[int] = set()
        self.line: Pattern | None = None
        self.verdict: Verdict | None = None
        self.hands = self.mistakes = 0
        self.total_cost = Fraction(0)  # In money, as the coin size may change.
        self.is_double_shown = False
        self._stub: list[int] = []
        self._split_games: dict[Paytable, SplitGame] = {}

    @property
    def accuracy(self) -> float:
        return 1 - self.mistakes / max(self.hands, 1)

    @property
    def can_deal(self) -> bool:
        return self._is_between_hands and self.credits + self.win >= self.bet

    @property
    def can_double(self) -> bool:
        return self.state == State.WON and self.caps.is_offered(self.win, self.doubled)

    def column(self, bet: int) -> tuple[Paytable, int]:
        """The paytable that a bet is paid from, and the coins that its wins are paid on."""
        is_split = bet == split_rules.BET
        return (
            (split_rules.feature_paytable(self.paytable), split_rules.PAID_COINS) if is_split else (self.paytable, bet)
        )

    def bet_one(self) -> None:
        if self._collect():
            self.bet = self.bets[(self.bets.index(self.bet) + 1) % len(self.bets)]

    def bet_max(self) -> None:
        if self._collect():
            self.bet = self.bets[-1]
            self.deal_or_draw()

    def change_coin_size(self) -> None:
        if self._collect():
            old = self.money.denomination or Fraction(1)
            new = next((size for size in COIN_SIZES if size > old), COIN_SIZES[0])
            self.credits, self.money = self.credits * old / new, replace(self.money, denomination=new)
            self.paytable = replace(self.paytable, money=self.money)

    def deal_or_draw(self) -> None:
        if self.state == State.HOLDING:
            self._draw()
        elif self._collect() and self.can_deal:
            self._deal()

    def press_card(self, position: int) -> None:
        """Holds or releases it; when doubling, picks it."""
        if self.state == State.HOLDING:
            self.held ^= {position}
        elif self.state == State.DOUBLING and position > 0:
            self._settle_double(position)

    def hold_all(self) -> None:
        if self.state == State.HOLDING:
            self.held = set(range(HAND_SIZE))

    def clear(self) -> None:
        if self.state == State.HOLDING:
            self.held = set()

    def double_up(self) -> None:
        if self.can_double:
            self._stub = self.rng.sample(range(JOKER), HAND_SIZE)
            self.cards, self.held, self.state = [self._stub[0], *[None] * (HAND_SIZE - 1)], set(), State.DOUBLING
            self.is_double_shown = True

    def cash_out(self) -> None:
        if self._collect():
            self.state = State.CASHED_OUT

    def rank(self, cards: list[int]) -> HandAnalysis:
        """At this bet, by what the player keeps."""
        text, net = " ".join(split_rules.SHOWN_NAMES[card] for card in cards), self.paytable.net
        if self.bet != split_rules.BET:
            return analyze_hand(net, text, self.bet)
        if net not in self._split_games:
            self._split_games = {net: SplitGame(net)}
        return self._split_games[net].analyze_hand(text)

    @property
    def _is_between_hands(self) -> bool:
        return self.state in (State.BETTING, State.WON)

    def _collect(self) -> bool:
        """False in the middle of a hand."""
        if self._is_between_hands:
            self.credits, self.win, self.state = self.credits + self.win, Fraction(0), State.BETTING
        return self._is_between_hands

    def _deal(self) -> None:
        for _ in range(_HARD_TRIES if self.hard else 1):
            deck = self._shuffled()
            self._ranked = self.rank(deck[:HAND_SIZE])
            best, *others = sorted({hold.ev for hold in self._ranked.holds}, reverse=True)
            if others and best - others[0] < HARD_MARGIN:
                break
        self.cards, self._stub = list(deck[:HAND_SIZE]), deck[HAND_SIZE:]
        self.credits -= self.bet * (1 - self.money.cashback)
        self.held, self.line, self.verdict, self.doubled, self.state = set(), None, None, 0, State.HOLDING
        self.is_double_shown = False

    def _shuffled(self) -> list[int]:
        deck = self.rng.sample(range(self.paytable.deck.size), self.paytable.deck.size)
        if self.bet == split_rules.BET:
            card, is_dealt = self.rng.randrange(JOKER), self.rng.random() < split_rules.rate_of(self.paytable)
            deck.remove(card)
            place = self.rng.randrange(HAND_SIZE) if is_dealt else self.rng.randint(HAND_SIZE, len(deck))
            deck.insert(place, split_rules.shown_split(card, self.rng.randrange(3)))
        return deck

    def _draw(self) -> None:
        paytable, coins = self.column(self.bet)
        best, held = (
            self._ranked.holds[0],
            next(hold for hold in self._ranked.holds if set(hold.positions) == self.held),
        )
        dealt = [card for card in self.cards if card is not None]
        self.verdict = Verdict(
            tuple(split_rules.SHOWN_NAMES[card] for card in dealt), held, best, (best.ev - held.ev) * coins
        )
        self.hands, self.mistakes = self.hands + 1, self.mistakes + (self.verdict.cost > 0)
        self.total_cost += self.money.amount(self.verdict.cost) or 0

        hand = [card if position in self.held else self._stub.pop(0) for position, card in enumerate(dealt)]
        fives = list(combinations([face for card in hand for face in split_rules.faces_of(card)], HAND_SIZE))
        qualified = np.bitwise_or.reduce(line_sets(paytable.game, np.array(fives)), keepdims=True)
        line = price_paytable(qualified, paytable, coins).line_of[0]
        self.cards, self.line = list(hand), [*paytable.game.patterns, None][line]
        self.win = [*paytable.net.pays(coins), Fraction(0)][line] * coins
        self.state = State.WON if self.win else State.BETTING

    def _settle_double(self, position: int) -> None:
        house, own = rank_of(self._stub[0]), rank_of(self._stub[position])
        self.cards, self.held, self.doubled = list(self._stub), {position}, self.doubled + (own > house)
        self.win *= 2 if own > house else 1 if own == house else 0
        self.state = State.WON if self.win else State.BETTING
