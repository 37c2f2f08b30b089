"""The literal player, driven by the simulator a block at a time, and by the trainer a deal at a time.

Both call `open_deal`, draw the cards, and call `close_deal`. The simulator keeps the book's hold, and needs a book of
all states. The trainer keeps the user's hold and answers, and writes a small book for each state as play comes to it.
"""

import random
from collections.abc import Sequence
from functools import lru_cache
from typing import cast

import numpy as np

from pipeline.cards.dealing import draw_unseen, number_of
from pipeline.cards.notation import HAND_SIZE
from pipeline.engine.figures import Figures
from pipeline.engine.holds import RankedHolds, locate
from pipeline.games.dealer import Dealer, Dealt, Shoe, deal_class, draw_category
from pipeline.games.settings import at_five_coins
from pipeline.games.solution import Cabinet, FinalHand, Solution
from pipeline.games.variant import Bet
from pipeline.paytable.model import MAX_COINS, Paytable
from pipeline.runtime.arrays import Floats, Ints
from pipeline.runtime.jit import kernel

from .advice import Adviser
from .model import Opening
from .player import (
    UNANSWERED,
    Book,
    Display,
    Program,
    close_deal,
    code_of,
    compile_rules,
    new_display,
    open_deal,
    stake_of,
    ticks_of,
    write_book,
)
from .rule import as_fraction
from .solver import Strategy


def rules_dealer(bet: Bet, expected: Figures, strategy: Strategy, opening: Opening) -> Dealer:
    model, (book, dreams) = strategy.model, write_book(strategy)
    program, rate = compile_rules(model), float(model.settings.dream_rate or 0)
    codes, chances = zip(*opening, strict=True)
    starts, up_to = np.array(list(map(model.states.rungs_of, codes)), np.int64), np.cumsum(chances).astype(float)
    shoe = Shoe.of(model.scorer.game.deck, model.hands.kind_of.astype(np.int16)[model.scorer.categorize()])
    dreamt = np.array(
        [dreams.get(code, dreams[0]).classes for code in range(model.state_count)] if dreams else [[0]], np.int32
    )

    def play(block: Dealt, memory: Ints, rng: np.random.Generator) -> None:
        display = new_display(model, program, memory)
        _play(shoe, program, book, display, starts, up_to, rate, dreamt, block, rng)

    dealer = Dealer(bet, expected, play, memory_size=len(model.sizes))
    dealer.ticks = ticks_of(model)
    return dealer


@kernel
def _play(
    shoe: Shoe,
    program: Program,
    book: Book,
    display: Display,
    starts: Ints,
    up_to: Floats,
    dream_rate: float,
    dreamt: Ints,
    block: Dealt,
    rng: np.random.Generator,
) -> None:
    """A session opens with one row of `starts` (n, counters), and `up_to` has the chance of each or an earlier one.

    `dreamt` (codes, sets of four) is the class of the deal that a Dream Card makes.
    """
    kinds = np.empty(len(display.results), np.int64)
    for deal in range(len(block.fresh)):
        if block.fresh[deal] and len(display.rungs):
            start, luck = 0, rng.random()
            while up_to[start] <= luck:
                start += 1
            for counter in range(len(display.rungs)):
                display.rungs[counter] = starts[start, counter]
        block.stakes[deal] = stake_of(program, display)
        if dream_rate and rng.random() < dream_rate:
            four = number_of(draw_unseen(shoe.size, shoe.removed, HAND_SIZE - 1, rng), HAND_SIZE - 1)
            dealt = dreamt[code_of(program, display), four]
        else:
            dealt = deal_class(shoe, rng)
        _, hold, plays = open_deal(program, book, display, dealt, rng)
        for play in range(plays):
            kinds[play] = draw_category(shoe, dealt, hold, rng)
        block.wins[deal] = close_deal(program, display, kinds, plays, rng)
        for play in range(program.plays):
            block.lines[deal, play] = display.results[play].line


@kernel
def _open(program: Program, book: Book, display: Display, dealt: int, rng: np.random.Generator) -> tuple[int, int, int]:
    return open_deal(program, book, display, dealt, rng)


@kernel
def _close(program: Program, display: Display, kinds: Ints, rng: np.random.Generator) -> None:
    close_deal(program, display, kinds, len(kinds), rng)


class RulesCabinet(Cabinet):
    """After each answer to an offer, the deal is opened again with the same dice, and so gets as far as the next."""

    def __init__(self, solution: Solution, strategy: Strategy, opening: Opening) -> None:
        super().__init__(solution)
        self._opening = opening
        self._strategy, self._model = strategy, strategy.model
        self._program = compile_rules(self._model)
        self._display = new_display(self._model, self._program, np.zeros(len(self._model.sizes), np.int64))
        self._book_for = lru_cache(64)(lambda code: write_book(strategy, np.array([strategy.space.index_of(code)])))
        self._has_played = False
        self._luck: int | None = None  # It seeds the dice. A deal that replaces another has the same.
        self._ranked: RankedHolds | None = None  # This and the next four are of the deal in play.
        self._deal, self._is_dreamt, self._counters, self._asked = list[int](), False, "", 0

    @property
    def stake(self) -> int:
        return int(self._model.stakes(np.array([self.state or 0]))[0])

    @property
    def paytable(self) -> Paytable:
        lines = zip(self._model.paytable.game.patterns, self._display.pays, strict=False)
        return at_five_coins(self._model.paytable, {line: as_fraction(coins) / MAX_COINS for line, coins in lines})

    @property
    def showing(self) -> str:
        return self._counters if self._ranked else super().showing

    def deal(self, rng: random.Random) -> tuple[list[int], list[int]]:
        deal, stub = super().deal(rng)
        if self._luck is None:
            if not self._has_played:
                self.state = rng.choices(*zip(*self._opening, strict=True))[0]
            dream_rate = self._model.settings.dream_rate
            self._is_dreamt = bool(dream_rate and rng.random() < dream_rate)
            self._luck = rng.getrandbits(64)
        if self._is_dreamt:
            _, dreams = self._book_for(self.state)
            if (dream := dreams[cast(int, self.state)].fifth(deal[:-1])) != deal[-1]:
                stub[stub.index(dream)], deal[-1] = deal[-1], dream
        self._deal, self._display.answers[:] = deal, UNANSWERED
        self._open()
        # A player reads the counters before the first offer, as `hand` takes them.
        memory, code = self.bet.variant.memory, int(self._display.rungs @ self._model.states.units)
        self._counters = memory.state_in_words(code) if memory else ""
        return deal, stub

    def answer(self, takes: bool) -> None:
        self._display.answers[self._asked] = takes
        self._open()

    def _open(self) -> None:
        """As far as the first offer that has no answer, or else to the hold."""
        model, code = self._model, cast(int, self.state)
        self._display.rungs[:] = model.states.rungs_of(code)
        dealt, (book, _) = locate(model.scorer.game.deck, model.hands.table, self._deal).row, self._book_for(code)
        path, self._asked, self.plays = _open(
            self._program, book, self._display, dealt, np.random.default_rng(self._luck)
        )
        adviser, answered = Adviser(self._strategy, self._deal), np.count_nonzero(self._display.answers != UNANSWERED)
        if self.plays:
            ranked, self.offer = adviser.in_situation(code, lambda rows: rows.path == path), None
        else:
            before = model.in_order[self._asked]
            ranked = adviser.in_situation(code, lambda rows: np.asarray((rows.offers == path).any(axis=1)), before)
            self.offer, self.plays = ranked.offers[answered], self.bet.plays
        declined = [f"{offer.name} was declined" for offer in ranked.offers[:answered] if not offer.take]
        dreamt = "The fifth card is the Dream Card" if self._is_dreamt else ""
        self._ranked, self.events = ranked, ". ".join(filter(None, [dreamt, *declined, ranked.showing]))

    def rank(self, deal: Sequence[int]) -> RankedHolds:
        return self._ranked or super().rank(deal)

    def settle(self, hands: Sequence[list[int]], are_dealt: bool, rng: random.Random) -> list[FinalHand]:
        model, display = self._model, self._display
        categories = model.scorer(model.scorer.game, np.array(hands))
        kinds = model.hands.kind_of[np.searchsorted(model.scorer.table.categories, categories)]
        _close(self._program, display, kinds, np.random.default_rng(rng.getrandbits(64)))
        self.state, self._has_played = int(display.rungs @ model.states.units), True
        self._ranked = self._luck = None
        patterns = [*model.paytable.game.patterns, None]
        return [
            FinalHand(hand, patterns[result.line], *map(as_fraction, (result.won, result.multiplier, result.prize)))
            for hand, result in zip(hands, display.results, strict=False)
        ]
