"""The web app in a real browser, against the real command."""

import re
import shutil
from pathlib import Path

import openpyxl
import pytest
from playwright.sync_api import expect

import pipeline as vp
from tests.browsing import download, expect_line, figure, go_to, in_both_browsers, percent, retype, visit
from tests.support import JACKS, JACKS_PAYS, ULTIMATE_X, call, call_json, sheets

pytestmark = pytest.mark.slow

HOSTILE = "</script><img src=x onerror='window.hacked = 1'> {{ 7 * 7 }}"


def test_the_figures_follow_an_edit_and_the_address_keeps_it(page, app):
    page.goto(app.url)
    expect(figure(page, "rtp")).to_have_text("99.5439%")
    expect(figure(page, "variance")).to_have_text("19.51")
    expect(page.locator("#summary [data-figure=rtp] dt")).to_have_text("Return")
    page.get_by_label("Full House, 1 coin").fill("8")
    expect(figure(page, "rtp")).to_have_text("98.3927%")
    expect(page.get_by_label("Full House, 5 coins")).to_have_value("40")
    expect(page.locator("[data-figure=rtp] small")).to_have_text("−1.1512 from the start")
    expect(page.locator("[data-worth='Full House']")).to_have_text("+1.1512")
    expect(page.locator("h1")).to_contain_text("(edited: Full House 8)")
    page.reload()
    expect(page.locator("[data-figure=rtp] small")).to_have_text("−1.1512 from the start")
    assert vp.analyze(download(page, "Download TOML")).rtp == vp.analyze("8/6 job").rtp
    page.go_back()
    expect(figure(page, "rtp")).to_have_text("99.5439%")
    expect(page.get_by_label("Full House, 5 coins")).to_have_value("45")


@in_both_browsers
def test_a_slip_in_one_cell_does_not_ruin_its_line(page, app):
    visit(page, app, "paytable?open=fpdw")
    cell, elsewhere = page.get_by_label("Five of a Kind, 1 coin"), page.get_by_label("Name", exact=True)
    for slip in ("1t", "", "2,"):
        retype(cell, slip)
        elsewhere.click()
        expect(cell).to_have_attribute("aria-invalid", "true")
        retype(cell, "15")
        expect_line(page, "Five of a Kind", "15", "30", "45", "60", "75")
        expect(figure(page, "rtp")).to_have_text("100.7620%")
        expect(page.locator(".problem")).to_have_count(0)
    retype(page.get_by_label("Four Deuces, 5 coins"), "2,000")
    page.keyboard.press("Tab")
    expect_line(page, "Four Deuces", "400", "800", "1200", "1600", "2,000")
    expect(figure(page, "rtp")).to_have_text(percent(vp.analyze("fpdw", pay={"Four Deuces": 400}).rtp))


def test_the_box_for_proportion_goes_by_the_pays_and_leaves_no_blank(page, app):
    visit(page, app, "paytable")
    box, one, five = (page.get_by_label(label) for label in ("in proportion", "Full House, 1 coin", "Full House, 5 c"))
    box.uncheck()
    retype(five, "45")
    box.check()
    retype(one, "8")
    expect_line(page, "Full House", "8", "16", "24", "32", "40")
    expect(figure(page, "rtp")).to_have_text("98.3927%")
    retype(five, "4o")
    expect(one).to_have_value("")
    box.uncheck()
    retype(five, "45")
    expect_line(page, "Full House", "8", "16", "24", "32", "45")
    expect(figure(page, "rtp")).to_have_text("99.5439%")


def test_a_download_keeps_the_bet_and_the_plays(page, app):
    visit(page, app, "paytable")
    page.get_by_role("combobox", name="Bet").select_option("3")
    page.locator("#editor").get_by_label("Plays").press_sequentially("10")
    expect(page.locator("#played")).to_contain_text("3 coins · 10 plays")
    saved = vp.analyze(path := download(page, "Download TOML"))
    assert (saved.coins, saved.plays, vp.analyze(path, coins=5).coins) == (3, 10, 5)
    visit(page, app, "paytable?open=nsud")
    page.get_by_text("Open a paytable…").click()
    page.locator("#source [type=file]").set_input_files(path)
    expect(page.locator("#played")).to_contain_text("3 coins · 10 plays")


def test_the_feature_is_what_is_chosen_and_never_what_a_name_says(page, app):
    visit(page, app, f"paytable?open={ULTIMATE_X}")
    expect(page.locator("h1")).to_contain_text("Ultimate X")
    page.get_by_role("combobox", name="Feature").select_option("none")
    expect(page.locator("h1")).to_have_text("8/6 Jacks or Better (edited)")
    retype(page.get_by_label("Name", exact=True), "Next to the Ultimate X bank")
    expect(page.locator("#figures h2").first).to_contain_text("Next to the Ultimate X bank")
    expect(figure(page, "rtp")).to_have_text("98.3927%")
    assert percent(vp.analyze(download(page, "Download TOML")).rtp) == "98.3927%"


def test_a_pasted_table_with_an_error_outlasts_escape(page, app):
    visit(page, app, "paytable")
    page.get_by_text("Open a paytable…").click()
    page.keyboard.insert_text(text := "Royal Flush 800\nFour Bananas 25\nFlush 6")
    page.locator("#source .main").click()
    expect(page.locator("#found .problem")).to_contain_text("Bananas")
    page.keyboard.press("Escape")
    page.get_by_text("Open a paytable…").click()
    expect(page.locator("#source textarea")).to_have_value(text)


def test_the_catalogue_finds_what_the_commands_do_and_has_our_return_first(page, app):
    visit(page, app, "paytable")
    page.get_by_text("Open a paytable…").click()
    for text in (
        *("9/7/5 db", "10/7/5 double bonus", "9/6 dbl dbl bns", "25/15/9/5/3 deuces", "nsud", "8/6 ux job triple play"),
        *("9/6 ultimate x ddb 10 play", "9/6 job stp", "7/5 bonus poker"),
    ):
        page.get_by_label("Search the paytables").fill(text)
        expect(page.locator("#catalogue tbody tr:visible").first).to_have_attribute(
            "data-id", vp.load_paytable(text).id
        )
    row = page.locator("#catalogue tbody tr:visible").first
    expect(row.locator("td")).to_have_text(["7/5 Bonus Poker", "98.0147%", "† 98.02%"])
    row.get_by_role("button").click()
    expect(page.locator("#figures .facts")).to_contain_text(re.compile("98.02%.*rounds twice"))


def test_a_bad_cell_is_marked_and_nothing_typed_is_lost(page, app):
    visit(page, app, "paytable")
    page.get_by_label("Name", exact=True).fill(HOSTILE)
    cell = page.get_by_label("Two Pair, 3 coins")
    cell.fill("6x")
    expect(cell).to_have_accessible_description(re.compile("'6x', which is not a number"))
    expect(figure(page, "rtp")).to_be_hidden()
    page.reload()
    expect(cell).to_have_value("6x")
    cell.fill("6")
    page.get_by_text("Add a line").click()
    page.keyboard.type("Four Bananas")
    page.keyboard.press("Tab")
    page.keyboard.type("50")
    hand = page.get_by_label("Hand of line 10")
    expect(hand).to_have_attribute("aria-invalid", "true")
    hand.fill("Four 7s")
    expect(figure(page, "rtp")).to_have_text(percent(vp.analyze(JACKS, add_pay={"Four 7s": 50}).rtp))
    expect(page.locator("h1")).to_contain_text(HOSTILE)
    assert page.evaluate("window.hacked") is None


def test_a_late_answer_never_replaces_a_newer_one(page, app):
    visit(page, app, "paytable")
    expect(figure(page, "rtp")).to_have_text("99.5439%")
    # The next analysis arrives, and is then held back until the test lets it through.
    page.evaluate("""() => {
        const real = fetch;
        window.fetch = async (path, request) => {
            if (path !== "api/analyze") return real(path, request);
            window.fetch = real;
            const response = await real(path, { ...request, signal: null });
            await new Promise((resolve) => (window.release = resolve));
            return response;
        };
    }""")
    page.get_by_label("Full House, 1 coin").fill("7")
    expect(page.locator("#figures progress")).to_be_visible()
    page.get_by_label("Full House, 1 coin").fill("8")
    expect(figure(page, "rtp")).to_have_text("98.3927%")
    page.evaluate("async () => { release(); await new Promise((resolve) => setTimeout(resolve, 300)); }")
    assert figure(page, "rtp").inner_text() == "98.3927%"


@in_both_browsers
def test_tables_come_from_the_catalogue_text_and_files_and_are_compared(page, app):
    visit(page, app, "paytable")
    page.get_by_text("Open a paytable…").click()
    page.get_by_label("Search the paytables").fill("8/5 job")
    page.locator("#catalogue .link:visible").first.click()
    expect(figure(page, "rtp")).to_have_text("97.2984%")
    rows = "\n".join(f"{hand},{pay}" for hand, pay in (JACKS_PAYS | {"Flush": 5}).items())
    page.get_by_text("Open a paytable…").click()
    page.locator("#source [type=file]").set_input_files({"name": "bar.csv", "mimeType": "", "buffer": rows.encode()})
    expect(figure(page, "rtp")).to_have_text("98.4498%")
    page.get_by_text("Compare with…").click()
    page.keyboard.type("9/6 job\n")
    expect(page.locator(".comparison tbody tr").first).to_have_text("Return98.4498%99.5439%+1.0941")


def test_meters_and_money_rules_count(page, app):
    visit(page, app, "paytable")
    page.get_by_text("Money: cash back").click()
    page.get_by_label("Tax on a win of").fill("1200:25%")
    expect(page.get_by_label("Tax on a win of")).to_have_accessible_description(re.compile("need a denomination"))
    page.locator("#editor").get_by_label("Coin", exact=True).fill("0.25")
    page.get_by_text("Meters", exact=True).click()
    page.get_by_text("Add a meter").click()
    page.keyboard.type("$1,220")
    expected = vp.analyze(JACKS, denomination=0.25, tax="1200:25%", meter={"Royal Flush": 4880})
    expect(figure(page, "rtp")).to_have_text(percent(expected.rtp))
    expect(figure(page, "net_rtp")).to_have_text(percent(expected.net_rtp))


def test_a_hand_is_tapped_on_a_phone(phone, app):
    visit(phone, app, "hand")
    phone.get_by_text("Clear", exact=True).tap()
    for card in ("king of hearts", "queen of hearts", "jack of hearts", "10 of hearts", "2 of clubs"):
        phone.locator("#deck").get_by_label(card).tap()
    best = phone.locator(".holds details").first
    expect(best.locator("summary")).to_contain_text(f"{float(vp.analyze_hand(JACKS, 'Kh Qh Jh Th 2c').best.ev):.6f}")
    expect(best.locator(".held")).to_have_text(["K♥", "Q♥", "J♥", "10♥"])
    expect(best.locator("tbody tr").first).to_have_text("Royal Flush80012.128%")
    expect(phone.locator(".holds details")).to_have_count(32)
    expect(best.locator("summary")).to_be_in_viewport()
    expect(phone.locator("#picked .held")).to_have_count(4)


def test_a_comparison_comes_into_view_on_a_phone(phone, app):
    visit(phone, app, "paytable")
    phone.get_by_text("Compare with…").tap()
    phone.keyboard.type("8/5 job\n")
    expect(phone.locator(".comparison tbody tr").first).to_be_in_viewport()


@in_both_browsers
def test_wild_cards_are_marked(page, app):
    visit(page, app, "hand?open=fpdw&hand.cards=Js Jd 2d 4c 9h")
    expect(page.locator("#picked .wild:visible")).to_have_count(1)
    go_to(page, "Paytable")
    retype(page.locator("#editor").get_by_label("Wild cards"), "2 Js")
    go_to(page, "Hand")
    expect(page.locator("#picked .face:has(.wild:visible)")).to_have_count(2)
    expect(page.locator("#picked [data-card=Jd] .wild")).to_be_hidden()
    expect(page.locator("#played")).to_contain_text("every 2 and J♠ wild")
    visit(page, app, "hand?open=split card nsud&hand.cards=Js Jd 2d/3d")
    expect(page.locator("#picked .wild:visible")).to_have_count(1)
    expect(page.locator("#picked [data-card='2d'] .wild")).to_be_visible()


def test_a_feature_game_has_its_return_and_its_state(page, app):
    visit(page, app, "paytable?open=8/6 job")
    page.get_by_role("combobox", name="Feature").select_option("ultimate-x")
    expect(page.locator("[name='table.feature']")).to_have_accessible_description(re.compile("number of plays"))
    page.locator("#editor").get_by_label("Plays").fill("3")
    expect(figure(page, "rtp")).to_have_text(percent(vp.analyze(ULTIMATE_X).rtp))
    go_to(page, "Hand")
    page.locator("#hand [name=state]").fill("12,12,12")
    second = vp.analyze_hand(ULTIMATE_X, "Ac Qd Td 3s 5d", state="12,12,12").holds[1]
    expect(page.locator(".holds summary").nth(1)).to_contain_text(f"{second.cost:.6f}")
    go_to(page, "Practice")
    page.locator("#deal").click()
    expect(page.locator("#machine-showing")).to_have_text("No multipliers")
    expect(page.locator("[data-meter=Bet]")).to_have_text("30")


def add_setting(rule, label, text):
    rule.get_by_label("Add a condition or an effect").select_option(label=label)
    rule.page.keyboard.type(text)


def share_of(rule):
    return f"{100 * float(rule.rtp):+.4f} points of return"


def test_a_designer_adds_rules_and_counters_and_sees_their_shares(page, app):
    visit(page, app, "paytable")
    page.get_by_text("Rules: invent").click()
    page.get_by_label("Coins staked on a play").press_sequentially("6")
    page.get_by_text("Add a rule").click()
    page.keyboard.type("Wheel")
    first, second = (page.get_by_role("group", name=f"Rule {number}") for number in (1, 2))
    retype(first.get_by_label("Add coins", exact=True), "100 = 3, 500 = 1")
    text = f"bet = 6\n{vp.write_paytable(JACKS).partition('[published]')[0]}"
    text += '[[rules]]\nfinal = "Four of a Kind"\nprize = { 100 = 3, 500 = 1 }\n'
    expect(first.locator(".share b")).to_have_text(share_of(vp.analyze(text).feature.rules[0]))

    page.get_by_text("Add a rule").click()
    retype(hand := second.get_by_label("The final hand is", exact=True), "Four Bananas")
    expect(hand).to_have_accessible_description(re.compile("Bananas"))
    retype(hand, "Flush; Straight")
    add_setting(second, "Step counters", "pot = 1")
    expect(second.locator(".problem")).to_contain_text("no counter 'pot'")
    page.get_by_text("Add a counter").click()
    retype(page.get_by_label("Counter", exact=True), "pot")
    retype(values := page.get_by_label("Its values"), "5, 5")
    expect(values).to_have_accessible_description(re.compile("same value twice"))
    retype(values, "5, 10, 20")
    retype(second.get_by_label("Add coins", exact=True), "pot")
    add_setting(first, "Set counters", "pot = 5")
    page.reload()
    text += 'set = { pot = 5 }\n[[rules]]\nfinal = ["Flush", "Straight"]\nprize = "pot"\nstep = { pot = 1 }\n'
    expected = vp.analyze(f"{text}[counters]\npot = [5, 10, 20]")
    expect(page.locator(".share b")).to_have_text(list(map(share_of, expected.feature.rules)))
    expect(figure(page, "rtp")).to_have_text(percent(expected.rtp))
    assert vp.analyze(download(page, "Download TOML")).rtp == pytest.approx(expected.rtp, abs=1e-9)


def test_a_named_features_rules_are_shown_and_can_be_changed(page, app):
    visit(page, app, "paytable")
    page.get_by_role("combobox", name="Feature").select_option("double-super-times-pay")
    expect(figure(page, "variance")).to_have_text("Not known")
    expect(figure(page, "rtp")).to_have_text(percent(vp.analyze(JACKS, feature="double-super-times-pay").rtp))
    page.get_by_label("Remove rule 2").click()
    retype(page.get_by_label("Multiply by", exact=True), "4")
    expect(figure(page, "rtp")).to_have_text(percent(vp.analyze(JACKS).rtp * (14 + 4) / 15 * 5 / 7))
    expect(page.locator("#played")).not_to_contain_text("Times Pay")
    go_to(page, "Hand")
    page.get_by_label("Rolled").press_sequentially("On the deal")
    expect(page.locator("[data-path=hand] .facts")).to_contain_text("On the deal: 4x")
    go_to(page, "Progressive")
    expect(page.locator("[data-path=progressive]")).to_contain_text("Reaches 100.0000% at")


def test_a_wheel_is_played_when_chosen_and_sets_ones_own_rule_aside(page, app):
    visit(page, app, "paytable")
    bet, wheel = page.get_by_role("combobox", name="Bet"), vp.analyze(JACKS, feature="wheel-poker")
    bet.select_option("5")
    page.get_by_text("Rules: invent").click()
    page.get_by_text("Add a rule").click()
    page.keyboard.type("Mine")
    page.get_by_role("combobox", name="Feature").select_option("wheel-poker")
    expect(figure(page, "rtp")).to_have_text(percent(wheel.rtp))
    assert "split_card" not in download(page, "Download TOML").read_text()
    prizes = page.get_by_label("Add coins", exact=True)
    for typed, mean in (
        ("100: 5, 150: 8", 1700 / 13),
        ("100, 150, 150", 400 / 3),
        ("5 or 9 coins (weighted 3 : 1)", 6),
    ):
        prizes.fill(typed)
        text = f"bet = 6\n{vp.write_paytable(JACKS)}[[rules]]\nfinal = 'Four of a Kind'\nprize = {mean:.8f}"
        expect(figure(page, "rtp")).to_have_text(percent(vp.analyze(text).rtp))
    page.get_by_text("Compare with…").click()
    page.keyboard.type("9/6 job wheel poker\n")
    expect(page.locator(".comparison .differs").first).to_contain_text(re.compile("5 or 9 coins.*2000 coins"))
    page.reload()
    expect(page.locator("#aside")).to_contain_text("Your rule is set aside")
    page.get_by_text("Add to this game").click()
    expect(page.get_by_label("Its name").nth(1)).to_have_value("Mine")
    expect(page.locator(".share b")).to_have_text([re.compile("points")] * 2)
    bet.select_option("5")
    expect(page.locator("#figures .notice")).to_contain_text("takes 6 coins, so these figures are the ordinary game's")


def test_plays_are_taken_on_opening_and_can_be_changed(page, app):
    visit(page, app, "paytable?open=ultimate-x/jacks-or-better/8-6/10-play")
    plays = page.locator("#editor").get_by_label("Plays")
    expect(page.locator("#played")).to_contain_text("10 plays")
    plays.fill("3")
    expect(figure(page, "rtp")).to_have_text(percent(vp.analyze(ULTIMATE_X).rtp))
    expect(page.locator("h1")).not_to_contain_text("10")
    settings = page.locator("[name='table.settings']")
    expect(settings).to_have_value(re.compile("plays = 3"))
    settings.fill(settings.input_value().replace("= 12", "= 11"))
    plays.fill("5")  # The catalogue's multipliers must not replace these.
    expect(plays).to_have_accessible_description(re.compile("^8/6 Jacks.* is a 3-play machine"))
    page.get_by_text("Open a paytable…").click()
    page.keyboard.type("split card 9/6 job")
    page.get_by_text("If the table does not say").click()
    page.locator("#source").get_by_label("Plays").fill("3")
    page.locator("#source .main").click()
    expect(page.locator("#played")).to_contain_text("Split Card · 10 coins · 3 plays")


def test_a_field_reads_what_the_app_shows_and_an_error_leads_to_its_field(page, app):
    visit(page, app, "hand?open=multi-strike/jacks-or-better/9-6")
    title, rolled = page.locator("[data-path=hand] h2"), page.get_by_label("Rolled")
    page.locator("#hand").get_by_label("State").fill("Level 2")
    expect(title).to_contain_text("mode level2")
    expect(rolled).to_be_hidden()
    visit(page, app, "hand?open=hot-roll/jacks-or-better/9-6")
    for typed, shown in (("Dice: 8x", "Dice: 8x"), ("7", "Dice: 7x")):
        rolled.fill(typed)
        expect(page.locator("[data-path=hand] .facts")).to_contain_text(shown)
    rolled.fill("13")
    expect(rolled).to_have_accessible_description(re.compile("never shows 13"))
    visit(page, app, "risk?risk.hands=20&risk.denomination=25c")
    expect(page.locator("[data-figure=ruin] small")).to_have_text("with $300.00, or 240 bets")
    visit(page, app, "chart?open=pick-em/18-15")
    page.locator(".problem:visible").get_by_role("link", name="Go to Paytable").click()
    expect(page.get_by_role("combobox", name="Feature")).to_be_visible()


def test_a_short_deck_and_a_sequential_royal_survive_the_address(page, app):
    visit(page, app, "paytable?open=jacks-or-better/9-6-sequential")
    page.locator("#editor").get_by_label("Ranks out").fill("2 3 4 5 6")
    page.locator("#editor").get_by_label("Jokers").fill("2")
    page.reload()
    expect(page.locator("[data-figure=rtp] small")).to_contain_text("from the start")
    saved = vp.load_paytable(download(page, "Download TOML"))
    assert (saved.deck.card_count, saved.game.has_places) == (34, True)
    expect(figure(page, "rtp")).to_have_text(percent(vp.analyze(saved).rtp))
    go_to(page, "Hand")
    expect(page.locator(".holds details")).to_have_count(32)  # Its first deal has no card that was taken out.
    expect(page.locator("#deck").get_by_label("6 of clubs")).to_be_disabled()
    for cards in ("Ts Js Qs Ks 7d", "Js Ts Qs Ks 7d"):
        page.locator("#hand [name=cards]").fill(cards)
        best = vp.analyze_hand(saved, cards).best
        expect(page.locator(".holds summary").first).to_contain_text(f"{float(best.ev):,.6f}")


def test_each_game_says_what_a_deal_is(page, app):
    visit(page, app, "hand?open=pick-em/18-15")
    expect(page.locator("#picked > *")).to_have_count(4)
    expect(page.locator(".holds details")).to_have_count(2)
    visit(page, app, "paytable?open=9/6 job")
    page.get_by_role("combobox", name="Feature").select_option("split-card")
    expect(page.locator("#summary [data-figure=rtp] dt")).to_have_text("Return (with assumptions)")
    page.get_by_label("Split rate").fill("30%")
    page.reload()
    expect(figure(page, "rtp")).to_have_text(percent(vp.analyze(JACKS, split_rate="30%").rtp))
    go_to(page, "Hand")
    page.get_by_role("button", name="5 of diamonds or 6 of diamonds").click()
    best = vp.analyze_hand(JACKS, "Ac Qd Td 3s 5d/6d", split_card=True).best
    expect(page.locator(".holds summary").first).to_contain_text(f"{float(best.ev):.6f}")
    expect(page.locator("#hand")).to_contain_text("paid for its best five faces")


def test_a_chart_of_a_chosen_length_prints_on_one_sheet(page, app):
    visit(page, app, "chart?chart.max_lines=16")
    chart = vp.make_chart(JACKS, max_lines=16)
    expect(figure(page, "rtp")).to_have_text(percent(chart.rtp, 6))
    expect(page.locator(".chart .cards")).to_have_count(len(chart.lines))
    assert sheets(page) == 1
    page.emulate_media(media="print")
    assert re.search(r"%\s+[\d.]+ points below", page.locator(".sheet .tiles").inner_text())
    page.emulate_media(media="screen")
    assert percent(chart.rtp, 6) in download(page, "Save card").read_text()
    assert vp.score_chart(JACKS, download(page, "Save text")).rtp == chart.rtp


def test_ones_own_chart_is_scored_and_played_by(page, app):
    visit(page, app, "chart?chart.max_lines=16&risk.hands=100")
    page.get_by_text("Score your own chart").click()
    page.get_by_text("Start from the chart below").click()
    own = page.locator("#chart [name=text]")
    expect(own).to_have_value(re.compile("4 to a royal"))
    own.fill("four bananas")
    expect(own).to_have_accessible_description(re.compile("Line 1"))
    own.fill(text := "two pair or better\npair\ndiscard all")
    expect(figure(page, "rtp")).to_have_text(rtp := percent(vp.score_chart(JACKS, text).rtp, 6))
    go_to(page, "Risk")
    page.locator("#risk [name=strategy]").select_option("chart")
    risk = vp.assess_risk(JACKS, hands=100, bankroll=240, chart=text)
    expect(figure(page, "ahead")).to_have_text(f"{risk.results_within_bankroll.chance_ahead:.4%}")
    expect(page.locator("[data-path=risk] .facts").first).to_contain_text(rtp)


@in_both_browsers
def test_risk_is_in_money(page, app):
    visit(page, app, "risk")
    retype(page.locator("#risk [name=bankroll]"), "250")
    retype(page.get_by_label("Deals in a session"), "2k")
    expect(page.locator(".problem")).to_have_text("Deals in a session: '2k' is not a whole number.")
    retype(page.get_by_label("Deals in a session"), "2,000")
    risk = vp.assess_risk(JACKS, hands=2000, bankroll=200, ruin="5%")
    expect(figure(page, "ruin")).to_have_text(f"{risk.ruin_probability:.4%}")
    expect(figure(page, "needed")).to_have_text(f"${1.25 * risk.bankroll_needed:,.2f}")
    expect(figure(page, "mean")).to_have_text(f"-${-1.25 * risk.results_within_bankroll.mean:.2f}")
    expect(page.locator("#results .barlayer .point")).to_have_count(len(risk.results_within_bankroll.histogram))
    expect(page.locator("#paths .scatterlayer .trace")).to_have_count(20)


def test_risk_shows_the_coin_that_it_uses_and_loses_no_more_than_the_bankroll(page, app):
    visit(page, app, "paytable?risk.hands=20")
    page.get_by_text("Money: cash back").click()
    page.locator("#editor").get_by_label("Coin", exact=True).press_sequentially("5")
    go_to(page, "Risk")
    expect(page.locator("#risk [name=denomination]")).to_have_attribute("placeholder", "5")
    retype(page.locator("#risk [name=bankroll]"), "4 bets")
    expect(page.locator("[data-figure=ruin] small")).to_have_text("with $100.00, or 4 bets")
    expect(page.locator(".facts div", has_text="98% end from")).to_contain_text("-$100.00 to")


def test_a_rebate_and_hand_pays_are_in_money(page, app):
    visit(page, app, "risk?risk.hands=200&risk.hand_pay=1000&risk.rebate=10")
    expect(page.get_by_label("Loss rebate")).to_have_accessible_description(re.compile("10%"))
    page.get_by_label("Loss rebate").fill("10%")
    rebate = vp.assess_risk(JACKS, hands=200, bankroll=240, rebate="10%").rebate
    expect(figure(page, "stop-loss")).to_have_text(f"${1.25 * rebate.best.stop_loss:.2f}")
    expect(figure(page, "stopped")).to_have_text(f"+${1.25 * rebate.best.expected_result:.2f}")
    expect(figure(page, "hand-paid")).to_have_text("$4.95")  # $1,000 in 40,390.5 deals.


def test_hands_are_reviewed_from_text_and_from_a_file(page, app):
    visit(page, app, "review")
    log = "deal,hold\nKh Qh Jh Th 2c,Kh Qh Jh Th\nAc Qd Td 3s 5d,Qd Td\n"
    page.locator("#review textarea").fill(log)
    expect(figure(page, "mistakes")).to_have_text("1")
    expect(figure(page, "cost")).to_have_text("0.0045 bets")  # 0.4743 for the ace and queen, less 0.4698.
    expect(page.locator(".misplays .held")).to_have_text(["Q♦", "10♦", "A♣", "Q♦"])
    page.locator("#review textarea").fill(log + "Ac Qd Td 3s 5d,Kd")
    expect(page.locator("table.skipped tbody td").first).to_have_text("4")
    expect(figure(page, "mistakes")).to_have_text("1")
    Path("night.csv").write_text(log + "4c 4d Ks 9h 2s,4c 4d Ks\n" * 2)
    page.locator("#review [type=file]").set_input_files("night.csv")
    expect(figure(page, "mistakes")).to_have_text("3")
    expect(figure(page, "rtp")).to_have_text("not known")
    page.locator("#review [type=file]").set_input_files(
        {"name": "year.csv", "mimeType": "", "buffer": bytes(3 * 10**6)}
    )
    expect(page.locator("[data-path=review]")).to_contain_text("over the app's limit")
    expect(figure(page, "rtp")).to_be_hidden()


def test_a_dropped_floor_is_assessed_and_saved(page, app):
    visit(page, app, "floor")
    rows = "asset,bank,game,denom,coin in,win\n07,B1,9/6 job,1,45000,-54000\n08,B1,Keno,1,900,90\n"
    dropped = page.evaluate_handle(
        "rows => { const data = new DataTransfer(); data.items.add(new File([rows], 'may.csv')); return data; }", rows
    )
    page.dispatch_event("body", "drop", {"dataTransfer": dropped})
    expect(page.locator("[data-page=floor] .problem").first).to_contain_text("line 3: 'Keno'")
    page.get_by_label("Unknown games").select_option("Leave out")
    expect(figure(page, "flags")).to_have_text("1")
    expect(page.locator("#funnel .point")).to_have_count(1)
    page.reload()
    expect(figure(page, "flags")).to_have_text("1")
    assert download(page, "Save a workbook").read_bytes().startswith(b"PK")


def test_a_long_floor_is_shown_whole_sorted_searched_and_read_as_one_chooses(page, app):
    rows = [f"M{n},{'9/6' if n % 3 else '8/5'} job,25c,{1000 * n},{20 * n},{n},{'x' * 400}" for n in range(1, 61)]
    content = "\n".join(["Asset,Theme,Denom,Coin in,Win,Net,Remarks", *rows]).encode()
    visit(page, app, "floor?floor.by=Theme")
    page.locator("#floor [type=file]").set_input_files({"name": "may.csv", "mimeType": "", "buffer": content})
    table = page.locator("data-table:has(.machines)")
    shown = table.locator("tbody tr:visible")
    expect(shown).to_have_count(40)
    page.reload()  # It is too long for the address.
    table.get_by_text("Show all").click()
    expect(shown).to_have_count(60)
    table.get_by_role("button", name="Coin-in").click()
    expect(shown.first).to_contain_text("M608/5 Jacks or Better0.25")
    table.get_by_role("searchbox").fill("8/5 m5")
    expect(shown.locator("td:first-child")).to_have_text(["M57", "M54", "M51"])
    expect(figure(page, "actual")).to_have_text("2.0000%")
    columns = page.locator("#floor-columns")
    expect(columns.get_by_label("Theme")).to_have_value("game")
    columns.get_by_label("Net").select_option("win")
    expect(figure(page, "actual")).to_have_text("0.1000%")
    expect(columns.locator("[data-heading=Win]")).to_have_value("other")


def test_every_mistake_and_every_change_of_hold_can_be_shown(page, app):
    visit(page, app, "review?review.text=deal,hold" + "%0AAc Qd Td 3s 5d,Qd Td" * 45)
    page.get_by_role("button", name="Show all").click()
    expect(page.locator(".misplays:visible tbody tr:visible")).to_have_count(45)
    go_to(page, "Progressive")
    changes = vp.assess_progressive(JACKS, "Royal Flush", 4000, "1%").meters[0].strategy_changes
    page.locator("[data-path=progressive]").get_by_role("button", name="Show all").click()
    expect(page.locator(".misplays:visible tbody tr:visible")).to_have_count(len(changes))


def test_a_long_paste_outlasts_back_and_another_table(page, app):
    visit(page, app, "paytable")
    go_to(page, "Review")
    log = "deal,hold\n" + "Kh Qh Jh Th 2c,Kh Qh Jh Th\n" * 1_000
    page.context.grant_permissions(["clipboard-write"])
    page.evaluate("text => navigator.clipboard.writeText(text)", log)
    page.locator("#review textarea").press("ControlOrMeta+v")
    page.go_back()
    page.go_forward()
    page.get_by_text("Open a paytable…").click()
    page.keyboard.type("8/5 job\n")
    expect(page.locator("[data-path=review] h2").first).to_contain_text(re.compile("8/5.*1,000 hands"))
    page.reload()
    expect(page.locator("#review textarea")).to_have_value(log)


def test_a_progressive_has_its_figures_for_each_meter(page, app):
    visit(page, app, "progressive?progressive.meters.0.contribution=0.1%25")
    expect(figure(page, "fixed")).to_have_text("99.643904%")  # All that a meter gains is paid out.
    expect(figure(page, "breakeven")).to_have_text("4,880 coins")
    found = vp.assess_progressive(JACKS, "Royal Flush", 4000, "0.1%")
    expect(page.get_by_role("row", name="Cycle, deals")).to_contain_text(f"40,390.5{found.adapting.cycle:,.1f}")
    page.get_by_role("combobox", name="Another meter on").select_option("Straight Flush")
    second = page.get_by_role("group", name="Meter 2")
    second.get_by_label("Gains").fill("5")
    page.reload()
    expect(second.get_by_label("Gains")).to_have_accessible_description(re.compile("5%"))
    second.get_by_label("Gains").fill("0.01%")
    expect(figure(page, "fixed")).to_have_text("99.653904%")


def test_a_familys_par_sheet_is_shown_saved_and_printed(page, app):
    visit(page, app, "paytable")
    page.get_by_role("combobox", name="Bet").select_option("5")
    go_to(page, "PAR sheet")
    expect(page.locator(".par .total")).to_contain_text(re.compile(r"19,933,230,517,200.*99.5439%", re.DOTALL))
    page.get_by_text("A family of paytables").click()
    page.get_by_text("Add a paytable…").click()
    page.keyboard.type("8/5 job\n")
    expect(page.locator("#family li")).to_have_count(1)
    page.reload()
    expect(page.locator(".summary td:nth-child(3)")).to_have_text(["97.298434%", "99.543904%"])
    book = openpyxl.load_workbook(download(page, "Save workbook"), data_only=True)
    returns = [cell for row in book.worksheets[0].values for cell in row if isinstance(cell, float) and 0.9 < cell < 1]
    assert returns == pytest.approx([0.972984, 0.995439], abs=1e-6)
    page.goto(download(page, "Save HTML").resolve().as_uri())
    expect(page.locator(".total td:last-child")).to_have_text(["97.2984%", "99.5439%"])
    assert sheets(page) == 3  # The summary, and one for each paytable.


def test_high_low(page, app):
    visit(page, app, "high-low")
    expect(page.locator(".seats tbody td:last-child")).to_have_text(["50", "51", "0"])
    page.locator("#showdown textarea").fill("Ac 2d 3h 4s bug\nKc Kd Kh 9s 9c")
    expect(page.locator("[data-form=showdown] .note")).to_contain_text(
        ["Straight (5-4-3-2-A) for high, and 5 Low (5-4-3-2-A) for low. The bug played as 5 for high", "Full House"]
    )
    best = vp.analyze_high_low_hand("Ac 2d 4h 7s Kc", players=5).holds[0]
    expect(page.locator("[data-form=draw] tbody td:last-child").first).to_have_text(f"{best.share:.2%}")


def test_runs_have_their_changes_and_reports(page, app):
    for pay in (9, 8):
        Path("bar.txt").write_text("\n".join(f"{h},{p}" for h, p in (JACKS_PAYS | {"Full House": pay}).items()))
        call("run", "bar.txt", "--local", "--out", app.out)
    visit(page, app, "runs")
    expect(page.locator("#changes tbody tr")).to_contain_text(re.compile(r"99.543904%\s*98.392685%\s*-1.151219"))
    page.locator("#runs tbody a").first.click()
    expect(page.locator("#all tbody")).to_contain_text("98.3927%")
    expect(page.locator("#scatter .point")).to_have_count(1)
    page.get_by_text("Back to the app").click()
    expect(page.locator("#runs tbody tr")).to_have_count(2)


def test_a_run_with_no_report_says_how_to_build_it(page, app):
    run = call_json("run", JACKS, "--local", "--out", app.out)
    shutil.rmtree(Path(run["report"]).parent)
    response = page.request.get(f"{app.url}runs/{run['run_id']}/index.html", headers={"Accept": "text/html"})
    page.set_content(response.text())
    expect(page.locator("main code")).to_have_text(f"vpoker report --run {run['run_id']}")


def test_every_page_fits_a_phone_and_every_control_has_a_name(phone, app):
    visit(phone, app, "paytable")
    for link in phone.locator("nav a").all():
        link.tap()
        expect(phone.locator(".body > :visible, #deal:visible").first).to_be_visible()
        assert phone.evaluate("document.documentElement.scrollWidth") == 360, link.inner_text()
        unnamed = re.findall(r"- (?:textbox|combobox|button|checkbox)(?! \").*", phone.locator("main").aria_snapshot())
        assert not unnamed


def test_a_damaged_address_says_so(page, app):
    page.goto(f"{app.url}#paytable?table=eyJpZCI6")
    expect(page.locator("#opening-notices")).to_contain_text("damaged or cut short")
