"""The trainer: its state machine alone, and then through the screen."""

import asyncio
import random
from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import pipeline as vp
from pipeline import InputError
from pipeline.cards.notation import parse_cards
from pipeline.games.split_card.rules import SHOWN_NAMES
from pipeline.paytable.money import DoubleUp
from pipeline.questions.choosing import choose_bet
from pipeline.questions.play.machine import HARD_MARGIN, Machine, Phase
from pipeline.questions.play.screen import Trainer
from tests.naive import poker, split_card
from tests.support import JACKS, call

FORTUNE_X = "fortune-x/double-double-bonus/9-6"


class Stacked(random.Random):
    """Each shuffle has the next of these runs of cards on top."""

    def __init__(self, *runs):
        super().__init__(0)
        self.runs = list(runs)

    def sample(self, cards, count):
        top = parse_cards(self.runs.pop(0))
        return [*top, *(card for card in cards if card not in top)][:count]


def machine_with(*runs, paytable=JACKS, **options):
    return Machine(choose_bet(paytable), 100, Stacked(*runs), **options)


def play(machine, *positions):
    machine.deal_or_draw()
    for position in positions:
        machine.press_card(position)
    machine.deal_or_draw()


def test_a_wrong_hold_is_corrected_with_its_cost():
    machine = machine_with("Ac Qd Td 3s 5d Kd Jd Ad")
    play(machine, 1, 2)
    assert (machine.verdict.best.cards, machine.verdict.cost) == (("Ac", "Qd"), 5 * Fraction(7691 - 7618, 16215))
    assert (machine.final_hands[0].line.hand_id, machine.win, machine.credits, machine.accuracy) == (
        "royal_flush",
        4000,
        95,
        0,
    )
    assert machine.total_cost == machine.verdict.cost / 4
    machine.cash_out()
    assert (machine.credits, machine.phase) == (4095, Phase.CASHED_OUT)


@pytest.mark.parametrize("nine", [0, 1])
def test_a_tied_hold_is_never_wrong(nine):
    machine = machine_with("9d 9c Ts Js Qd", paytable="bonus-poker/7-5")
    play(machine, nine, 2, 3, 4)
    assert (machine.verdict.cost, machine.mistakes, machine.verdict.held.tied) == (0, 0, True)


def test_doubling_wins_ties_loses_and_stops_at_the_cap():
    runs = ["Ac Ad 7s 3s 5d", "9c Kd", "9c 9d", "9c Ah", "Ac Ad 7s 3s 5d", "9c 2d"]
    machine, wins = machine_with(*runs, caps=DoubleUp(cap=Fraction(20))), []
    for doubles in (4, 1):
        play(machine, 0, 1, 2, 3, 4)
        for _ in range(doubles):
            machine.double_up()
            machine.press_card(1)
            wins.append(machine.win)
    assert (wins, machine.credits) == ([10, 10, 20, 20, 0], 110)


def test_bets_coin_sizes_and_an_empty_purse():
    machine = Machine(choose_bet(JACKS), 8, random.Random(0))
    machine.bet_one()
    machine.change_coin_size()
    assert (machine.coins, machine.credits, machine.money.denomination) == (1, 4, Fraction(1, 2))
    machine.bet_max()
    assert (machine.coins, machine.phase, machine.credits) == (5, Phase.BETTING, 4)


@settings(max_examples=20)
@given(
    st.lists(
        st.sampled_from(["bet_one", "bet_max", "deal_or_draw", "hold_all", "clear", "double_up", 0, 3]), max_size=30
    )
)
def test_no_sequence_of_buttons_makes_or_loses_credits(buttons):
    machine, naive, funds = Machine(choose_bet(JACKS), 12, random.Random(1)), poker.Game(poker.JACKS), 12
    for button in buttons:
        before, win = machine.phase, machine.win
        machine.press_card(button) if isinstance(button, int) else getattr(machine, button)()
        if machine.phase == Phase.HOLDING != before:
            funds -= machine.coins
        elif before == Phase.HOLDING != machine.phase:
            funds += machine.coins * naive.pay([SHOWN_NAMES[card] for card in machine.cards])
        elif before == Phase.DOUBLING != machine.phase:
            assert machine.win in (0, win, 2 * win)
            funds += machine.win - win
        assert machine.credits + machine.win == funds >= 0


def test_split_card_hands_are_paid_for_their_best_five():
    machine = Machine(choose_bet(JACKS, feature="split-card"), 10_000, random.Random(0))
    naive, split_hands = poker.Game({**poker.JACKS, poker.line("five"): 200}), 0
    for _ in range(40):
        play(machine, 0, 1)
        hand = [SHOWN_NAMES[card] for card in machine.cards]
        faces = next((card.split("/") for card in hand if "/" in card), (None, None))
        split_hands += faces[0] is not None
        assert machine.win == 5 * split_card.pay(naive, [card[:2] for card in hand], faces)
    assert 5 < split_hands < 25


def test_hard_mode_deals_close_choices():
    machine = Machine(choose_bet(JACKS), 100, random.Random(0), hard=True)
    for _ in range(5):
        machine.deal_or_draw()
        best, second, *_ = sorted({hold.ev for hold in machine.cabinet.rank(machine.cards).holds}, reverse=True)
        assert best - second < HARD_MARGIN
        machine.deal_or_draw()


def test_an_offer_waits_for_its_answer_and_a_wrong_one_has_a_price():
    machine, seen = vp.train(FORTUNE_X, seed=3, credits=10**5), []
    while len(seen) < 4:  # An offer that is declined comes back larger, and the last is no choice.
        machine.deal_or_draw()
        if machine.offer:
            machine.deal_or_draw()
            assert machine.phase == Phase.OFFERED
            seen.append(machine.offer.terms)
            shown, cards = machine.showing, list(map(machine.name_of, machine.cards))
            (offer,) = vp.analyze_hand(FORTUNE_X, cards, state=shown).offers
            machine.decline()
            assert machine.showing == f"Offer {offer.terms[:-1]}. Offer was declined"
            assert machine.answer.cost == pytest.approx(5 * max(offer.gain, 0))
        machine.hold_all()
        machine.deal_or_draw()
    assert (seen, machine.answers) == (["2x", "3x", "5x", "8x"], 4)


def test_two_offers_come_in_turn_and_a_taken_one_pays():
    rules = "[[rules]]\noptional = true\nmultiply = 3\n[[rules]]\noptional = true\nprize = { 10 = 1, 20 = 1 }"
    machine = machine_with("Ac Ad 7s 3s 5d", paytable=vp.load_paytable(vp.write_paytable(JACKS) + rules))

    async def drive():
        async with Trainer(machine).run_test(size=(80, 24)) as pilot:
            await pilot.press("space")
            assert "Rule 1: 3x. Take it?" in str(pilot.app.query_one("#message").render())
            await pilot.click("#take")
            assert ("10 or 20 coins" in machine.offer.terms, machine.showing) == (True, "Rule 1: 3x")
            await pilot.press("n")
            assert "best to take it. That mistake costs 15.0000" in str(pilot.app.query_one("#message").render())
            await pilot.press("a", "space")

    asyncio.run(drive())
    assert (machine.win, machine.hands, machine.answers) == (15, 1, 2)


def test_close_calls_leave_the_dice_as_they_fell():
    for seed in range(12):
        plain, hard = (vp.train("hot-roll/jacks-or-better/9-6", seed=seed, hard=hard) for hard in (False, True))
        plain.deal_or_draw()
        hard.deal_or_draw()
        assert hard.showing == plain.showing
        if plain.showing:
            return
    pytest.fail("no dice were rolled")


def test_the_screen_plays_by_keys_and_clicks():
    async def drive():
        app = Trainer(machine_with("Ac Qd Td 3s 5d Kd Jd Ad", "9c Kd"))

        def shown(name):
            return str(app.query_one(name).render())

        async with app.run_test(size=(80, 24)) as pilot:
            assert app.query_one("#double").disabled
            await pilot.press("m", "a", "c", "2")
            await pilot.click("#card2")
            assert str(app.query_one("#card2").label).split() == ["10♦", "HELD"]
            await pilot.click("#deal")
            assert "hold A♣ Q♦" in shown("#message")
            assert "Hands: 1, 0.0% correct" in shown("#meters")
            await pilot.press("d", "2", "q")
        return app.machine

    machine = asyncio.run(drive())
    assert (machine.phase, machine.credits) == (Phase.CASHED_OUT, 8095)


def test_the_trainer_needs_a_terminal():
    with pytest.raises(InputError, match="needs a terminal"):
        call("train", JACKS)
