"""The trainer's machine: a small state machine with no screen. A button that is not lit does nothing.

    BETTING --deal--> HOLDING --draw--> WON --double--> DOUBLING --pick a card--> WON
                                        A loss, or any bet, leads back to BETTING.

A deal that meets an optional rule is OFFERED first, until the player has pressed Take or Decline for each.

It keeps the credits and the score. The game itself is a `Cabinet`, which deals, ranks the holds and pays.
"""

import random
from dataclasses import dataclass, replace
from enum import Enum, auto
from fractions import Fraction

from pipeline.cards.notation import HAND_SIZE, JOKER, rank_of
from pipeline.engine.holds import Hold, Offer
from pipeline.games.registry import every_bet, solve, variant_of
from pipeline.games.solution import Cabinet, FinalHand
from pipeline.games.variant import Bet
from pipeline.paytable.money import NO_DOUBLE_UP, DoubleUp, Money
from pipeline.results import Number

COIN_SIZES = tuple(Fraction(cents, 100) for cents in (5, 25, 50, 100, 500))
HARD_MARGIN = Fraction(1, 40)  # Of a bet, between the best hold and the next.
_HARD_TRIES = 30
_TIED = 1e-6  # In coins. What an offer gains is a float.


class Phase(Enum):
    BETTING = auto()
    OFFERED = auto()
    HOLDING = auto()
    WON = auto()  # The win may be doubled. Any bet collects it.
    DOUBLING = auto()
    CASHED_OUT = auto()


@dataclass(frozen=True)
class Verdict:
    deal: tuple[str, ...]
    held: Hold
    best: Hold
    cost: Number  # In coins. A tied hold costs nothing.
    equally_good: tuple[Hold, ...]  # The best, and any that tie with it.


@dataclass(frozen=True)
class Answer:
    """The verdict on taking an offer, or declining it."""

    deal: tuple[str, ...]
    offer: Offer
    takes: bool
    cost: float  # In coins, with the best hold to follow either way.


class Machine:
    def __init__(
        self, bet: Bet, credits: int, rng: random.Random, hard: bool = False, caps: DoubleUp = NO_DOUBLE_UP
    ) -> None:
        money = bet.paytable.money or Money()
        self.paytable, self.plays, self.coins = bet.paytable, bet.plays, bet.coins
        self._install(replace(money, denomination=money.denomination or Fraction(1, 4)))
        self.credits, self.rng, self.hard, self.caps = Fraction(credits), rng, hard, caps
        self.phase, self._won, self.doubled = Phase.BETTING, Fraction(0), 0
        self.cards: list[int | None] = [None] * HAND_SIZE  # As shown; None is face down.
        self.held: set[int] = set()
        self.final_hands: list[FinalHand] = []  # One for each play.
        self.verdict: Verdict | None = None
        self.answer: Answer | None = None  # The last, in the deal on the screen.
        self.hands = self.answers = self.mistakes = 0
        self.total_cost = Fraction(0)  # In money, as the coin size may change.
        self.is_double_shown = False
        self._staked: int | None = None  # On the deal on the screen, until the bet changes.
        self._stub: list[int] = []
        self._holds: tuple[Hold, ...] = ()

    def _install(self, money: Money) -> None:
        """Each bet has its own cabinet, which keeps its own state. Taxes make them depend on the coin's size."""
        self.money, self.paytable = money, replace(self.paytable, money=money)
        *smaller, top = [solve(bet.net).cabinet() for bet in every_bet(self.paytable, self.plays)]
        self.cabinets = {cabinet.bet.coins: cabinet for cabinet in (*map(top.for_fewer_coins, smaller), top)}

    @property
    def cabinet(self) -> Cabinet:
        return self.cabinets[self.coins]

    def name_of(self, card: int) -> str:
        return variant_of(self.paytable).card_names[card]

    @property
    def showing(self) -> str:
        """Between deals the state is the next one's, and must not pass for that of the deal whose win is shown."""
        cabinet = self.cabinet
        if not self.is_between_hands:
            return ". ".join(filter(None, [cabinet.showing, cabinet.events]))
        price = "" if cabinet.stake == self.stake else f", for {cabinet.stake} coins" if cabinet.stake else ", free"
        following = cabinet.showing and f"Next deal{price}: {cabinet.showing}"
        return ". ".join(filter(None, ["" if self._staked is None else cabinet.events, following]))

    @property
    def stake(self) -> int:
        """Of the deal on the screen, or else of the first at this bet."""
        return self.cabinet.stake if self._staked is None else self._staked

    @property
    def offer(self) -> Offer | None:
        return self.cabinet.offer

    @property
    def accuracy(self) -> float:
        """Of holds and answers together."""
        return 1 - self.mistakes / max(self.hands + self.answers, 1)

    @property
    def can_deal(self) -> bool:
        return self.is_between_hands and self.credits + self.win >= self.cabinet.stake

    @property
    def win(self) -> Fraction:
        """What collecting now would leave, after taxes and tips."""
        return self.money.kept(self._won)

    @property
    def can_double(self) -> bool:
        return self.phase == Phase.WON and self.caps.is_offered(self._won, self.doubled)

    def judge(self) -> Verdict | None:
        """Of the cards held now, before the draw. None if the game does not allow that hold."""
        holds = self._holds if self.phase == Phase.HOLDING else ()
        if not (held := next((hold for hold in holds if set(hold.positions) == self.held), None)):
            return None
        best = tuple(hold for hold in holds if not hold.cost)
        return Verdict(self._names, held, holds[0], held.cost * self.cabinet.bet.paid_coins, best)

    def judge_answer(self, takes: bool) -> Answer | None:
        """Before it is given. None if nothing is offered."""
        if not self.offer:
            return None
        cost = 0 if takes == self.offer.take else abs(self.offer.gain) * self.cabinet.bet.paid_coins
        return Answer(self._names, self.offer, takes, cost if cost > _TIED else 0)

    @property
    def _dealt(self) -> list[int]:
        return [card for card in self.cards if card is not None]

    @property
    def _names(self) -> tuple[str, ...]:
        return tuple(map(self.name_of, self._dealt))

    def take(self) -> None:
        self._answer(True)

    def decline(self) -> None:
        self._answer(False)

    def bet_one(self) -> None:
        if self._collect():
            self.coins = next((coins for coins in self.cabinets if coins > self.coins), min(self.cabinets))

    def bet_max(self) -> None:
        if self._collect():
            self.coins = max(self.cabinets)
            self.deal_or_draw()

    def change_coin_size(self) -> None:
        if self._collect():
            old = self.money.denomination or Fraction(1)
            new = next((size for size in COIN_SIZES if size > old), COIN_SIZES[0])
            self.credits *= old / new
            self._install(replace(self.money, denomination=new))

    def deal_or_draw(self) -> None:
        if self.phase == Phase.HOLDING:
            self._draw()
        elif self._collect() and self.can_deal:
            self._deal()

    def press_card(self, place: int) -> None:
        """Holds or releases it; when doubling, picks it."""
        if self.phase == Phase.HOLDING and self.cards[place] is not None:
            self.held ^= {place} - self.cabinet.always_held
        elif self.phase == Phase.DOUBLING and place > 0:
            self._settle_double(place)

    def hold_all(self) -> None:
        if self.phase == Phase.HOLDING:
            self.held = {place for place, card in enumerate(self.cards) if card is not None}

    def clear(self) -> None:
        if self.phase == Phase.HOLDING:
            self.held = self.cabinet.always_held

    def double_up(self) -> None:
        if self.can_double:
            self._stub = self.rng.sample(range(JOKER), HAND_SIZE)
            self.cards = [self._stub[0], *[None] * (HAND_SIZE - 1)]
            self.held = set()
            self.phase = Phase.DOUBLING
            self.is_double_shown = True

    def cash_out(self) -> None:
        if self._collect():
            self.phase = Phase.CASHED_OUT

    @property
    def is_between_hands(self) -> bool:
        return self.phase in (Phase.BETTING, Phase.WON)

    def _collect(self) -> bool:
        """False in the middle of a hand."""
        if self.is_between_hands:
            self.credits, self._won, self.phase = self.credits + self.win, Fraction(0), Phase.BETTING
            self._staked = None
        return self.is_between_hands

    def _deal(self) -> None:
        """In hard play it deals again, up to a limit, until the two best holds are close. Any dice stay."""
        for _ in range(_HARD_TRIES if self.hard else 1):
            deal, self._stub = self.cabinet.deal(self.rng)
            self._holds = self.cabinet.rank(deal).holds
            if any(0 < hold.cost < HARD_MARGIN * self.plays for hold in self._holds):
                break
        self._staked = self.cabinet.stake
        self.credits -= self._staked * (1 - self.money.cashback)
        self.cards = [*deal, *[None] * (HAND_SIZE - len(deal))]
        self.held, self.final_hands = self.cabinet.always_held, []
        self.verdict, self.answer, self.doubled, self.is_double_shown = None, None, 0, False
        self.phase = Phase.OFFERED if self.offer else Phase.HOLDING

    def _answer(self, takes: bool) -> None:
        if answer := self.judge_answer(takes):
            self.answer, self.answers = answer, self.answers + 1
            self._score(answer.cost)
            self.cabinet.answer(takes)
            self._holds = self.cabinet.rank(self._dealt).holds
            self.phase = Phase.OFFERED if self.offer else Phase.HOLDING

    def _score(self, cost: Number) -> None:
        self.mistakes += cost > 0
        self.total_cost += self.money.amount(cost) or 0

    def _draw(self) -> None:
        if not (verdict := self.judge()):
            return
        self.verdict, self.hands = verdict, self.hands + 1
        self._score(verdict.cost)
        self.final_hands = self.cabinet.draw(self._dealt, self.held, self._stub, self.rng)
        self.cards = list(self.final_hands[0].cards)
        self._won = sum((hand.win for hand in self.final_hands), Fraction(0))
        self.phase = Phase.WON if self.win else Phase.BETTING

    def _settle_double(self, place: int) -> None:
        house, own = rank_of(self._stub[0]), rank_of(self._stub[place])
        self.cards = list(self._stub)
        self.held = {place}
        self.doubled += own > house
        self._won *= 2 if own > house else 1 if own == house else 0
        self.phase = Phase.WON if self.win else Phase.BETTING
