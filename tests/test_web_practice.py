"""The web app's practice machine, in a real browser."""

import re

import pytest
from playwright.sync_api import expect

import pipeline as vp
from tests.browsing import figure, go_to, in_both_browsers, press_space, visit
from tests.support import JACKS, ULTIMATE_X

pytestmark = pytest.mark.slow

FORTUNE_X, HOT_ROLL = "fortune-x/double-double-bonus/9-6", "hot-roll/jacks-or-better/9-6"


def test_each_play_shows_its_hand_multiplier_and_win_together(page, app):
    visit(page, app, f"practice?open={ULTIMATE_X}&practice.seed=4&practice.warn=after")
    machine, captions = vp.train(ULTIMATE_X, seed=4), page.locator("#own-play, #other-hands .caption")
    expect(page.locator("#machine-message")).to_contain_text("Press Deal")
    while not (multiplied := [hand for hand in machine.final_hands if hand.win and hand.multiplier > 1]):
        machine.deal_or_draw()
        best = machine.cabinet.rank(machine.cards).holds[0].positions
        machine.held = set(best)
        machine.deal_or_draw()
        press_space(page)
        expect(page.locator("#deal")).to_have_text("Draw")
        page.keyboard.type("".join(str(position + 1) for position in best))
        press_space(page)
        expect(page.locator("#deal")).to_have_text("Deal")
    hand = multiplied[0]
    words = f"{hand.line.name} {hand.win / hand.multiplier} × {hand.multiplier} = {hand.win} next "
    expect(captions.filter(has_text=words).first).to_be_visible()
    expect(page.locator("#machine-showing")).to_contain_text("Next deal: Multipliers")


@in_both_browsers
def test_practice_warns_keeps_a_record_and_drills_mistakes(page, app):
    visit(page, app, "practice?practice.seed=1")
    machine = vp.train(JACKS, seed=1)
    machine.deal_or_draw()
    holds = vp.analyze_hand(JACKS, map(machine.name_of, machine.cards)).holds
    message = page.locator("#machine-message")

    def play(hold):
        expect(message).to_contain_text("Press Deal")
        press_space(page)
        expect(message).to_contain_text("Choose the cards")
        page.keyboard.type("".join(str(position + 1) for position in hold.positions) + " ")

    play(holds[-1])
    expect(message).to_contain_text(f"this hold costs {float(5 * holds[-1].cost):.2f} coins")
    expect(page.locator("#deal")).to_have_text("Draw")
    press_space(page)
    machine.held = set(holds[-1].positions)
    machine.deal_or_draw()
    expect(page.locator("#deal")).to_have_text("Deal")
    expect(page.locator("[data-meter=Credits]")).to_have_text(f"{int(machine.credits + machine.win):,}")
    page.reload()
    play(holds[0])
    expect(figure(page, "accuracy")).to_have_text("50.0%")
    expect(page.locator("#mistakes .cards").first.locator(".held")).to_have_count(len(holds[-1].positions))
    page.get_by_text("Clear the record").click()
    expect(figure(page, "hands")).to_have_text("0")
    page.get_by_text("New machine").click()
    expect(message).to_contain_text("Press Deal")
    page.get_by_text("Undo the clearing").click()
    expect(figure(page, "hands")).to_have_text("2")
    credits = page.locator("[data-meter=Credits]").inner_text()
    page.locator("[name=drill]").select_option("mistakes")
    expect(page.locator("#mistakes")).to_be_hidden()
    expect(page.locator("#machine-meters")).to_have_text("1 to learn")
    play(holds[0])
    expect(page.locator("#machine-meters")).to_have_text("0 to learn")
    page.locator("[name=drill]").select_option("close")
    expect(page.locator("[data-meter=Credits]")).to_have_text(credits)


def test_a_double_click_only_deals_and_a_lost_reply_is_made_up(page, app):
    visit(page, app, "practice?practice.seed=1&practice.warn=after")
    page.locator("#deal").dblclick(delay=100)
    expect(page.locator("#machine-message")).to_contain_text("Choose the cards")
    expect(figure(page, "hands")).to_have_text("0")
    page.evaluate("""() => {
        const real = fetch;
        let toLose = 2;
        window.fetch = (...request) => real(...request).then((reply) => (toLose-- > 0 ? Promise.reject() : reply));
    }""")
    page.keyboard.type("1 ")
    expect(page.locator("#machine .problem")).to_contain_text("No answer came")
    page.keyboard.type("2 ")  # The machine has drawn already, to the first card alone.
    expect(page.locator("#deal")).to_have_text("Deal")
    expect(page.locator("#machine-cards [aria-pressed=true]")).to_have_count(1)
    expect(figure(page, "hands")).to_have_text("1")


def test_the_deal_button_stays_put_at_ten_plays(phone, app):
    visit(phone, app, "paytable")
    phone.locator("#editor").get_by_label("Plays").fill("10")
    go_to(phone, "Practice")
    button, places = phone.locator("#deal"), set()
    for words in ("Press Deal", "Choose the cards", "Wait|best hold", "Your hold|Choose the cards"):
        expect(phone.locator("#machine-message")).to_contain_text(re.compile(words))
        places.add(button.evaluate("button => button.getBoundingClientRect().top + scrollY"))
        press_space(phone)
    assert len(places) == 1


def first_deal_with(source, is_wanted, **options):
    """The first seed whose first deal is wanted, and its machine."""
    for seed in range(200):
        machine = vp.train(source, seed=seed, **options)
        machine.deal_or_draw()
        if is_wanted(machine):
            return seed, machine
    raise AssertionError("no first deal is as wanted")


def test_an_offer_is_the_players_to_answer_and_a_wrong_answer_is_drilled(page, app):
    seed, machine = first_deal_with(FORTUNE_X, lambda machine: machine.offer and not machine.offer.take)
    (offer,) = vp.analyze_hand(FORTUNE_X, map(machine.name_of, machine.cards), state="offer=2").offers
    visit(page, app, f"practice?open={FORTUNE_X}&practice.seed={seed}")
    message, take = page.locator("#machine-message"), page.get_by_role("button", name="Take")
    page.locator("#deal").click()
    expect(message).to_contain_text("Offer: 2x. Take it?")
    expect(page.locator("#deal")).to_be_hidden()
    page.wait_for_timeout(500)
    take.click()
    expect(message).to_contain_text(f"this answer costs {-5 * offer.gain:.2f} coins. It is best to decline it.")
    page.wait_for_timeout(500)
    page.keyboard.press("n")
    expect(message).to_contain_text("Choose the cards")
    expect(page.locator("#machine-showing")).to_have_text("Offer 2. Offer was declined")
    expect(figure(page, "cost")).to_have_text(f"{-5 * offer.gain:.2f}")
    expect(page.locator("#mistakes")).to_contain_text("You took “Offer: 2x”")
    page.locator("[name=drill]").select_option("mistakes")
    press_space(page)
    expect(message).to_contain_text("Offer: 2x. Take it?")
    page.wait_for_timeout(500)
    page.get_by_role("button", name="Decline").click()
    expect(page.locator("#machine-meters")).to_have_text("0 to learn")


def test_the_screen_keeps_a_deals_stake_and_dice_beside_its_win(page, app):
    seed, _ = first_deal_with(game := "multi-strike/jacks-or-better/9-6", lambda machine: "Ride" in machine.showing)
    showing = page.locator("#machine-showing")
    visit(page, app, f"practice?open={game}&practice.seed={seed}&practice.warn=after")
    page.locator("#deal").click()
    expect(showing).to_have_text("Level 1, Free Ride")
    press_space(page)
    expect(showing).to_contain_text("Next deal, free: Level 2")
    expect(page.locator("[data-meter=Bet]")).to_have_text("20")
    seed, machine = first_deal_with(HOT_ROLL, lambda machine: machine.showing, hard=True)
    visit(page, app, f"practice?open={HOT_ROLL}&practice.seed={seed}&practice.warn=after&practice.drill=close")
    expect(page.locator("#machine-message")).to_contain_text("Press Deal")
    for button in ("Draw", "Deal"):
        press_space(page)
        expect(page.locator("#deal")).to_have_text(button)
        expect(showing).to_have_text(machine.showing)


def test_a_phone_shows_the_suits_of_the_other_plays(phone, app):
    visit(phone, app, f"practice?open={ULTIMATE_X}&practice.warn=after")
    phone.locator("#deal").tap()
    press_space(phone)
    suits = phone.locator("#other-hands .suit")
    expect(suits).to_have_count(10)
    assert suits.first.evaluate("suit => parseFloat(getComputedStyle(suit).fontSize)") > 18
    assert phone.evaluate("document.documentElement.scrollWidth") == 360
