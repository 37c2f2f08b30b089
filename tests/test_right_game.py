"""The figure is for the game that was asked about: at its bet, with its own settings, and as it was typed."""

import re
from fractions import Fraction
from pathlib import Path

import pytest

import pipeline as vp
from pipeline.questions.floor.ranking import with_promotion
from pipeline.web.table_form import TableForm
from tests.naive import features as naive
from tests.support import JACKS, ULTIMATE_X, call_json, write_paytable

DEUCES = "deuces-wild/25-15-9-4-4-3"


def small(feature, pays=naive.PAYS):
    Path("small.toml").write_text(naive.toml(feature, pays))
    return vp.load_paytable("small.toml")


def written_out(paytable, **options):
    return vp.write_paytable(vp.load_paytable(paytable, **options))


def reopened(text):
    Path("edited.toml").write_text(text)
    return vp.load_paytable("edited.toml")


def assumed(paytable, **options):
    loaded = vp.load_paytable(paytable, **options)
    return " ".join(filter(None, [loaded.assumed, loaded.feature.assumed]))


@pytest.mark.slow
def test_pick_em_is_pick_em_at_every_bet():
    """Five coins pay more for four aces, so a figure from the wrong column shows too."""
    aces = naive.PAYS["Four Aces"]
    paytable = small("coins = [2, 5]\n[pick_em]", naive.PAYS | {"Four Aces": [2 * aces, 50 * aces]})
    two, five = vp.analyze(paytable, coins=2), vp.analyze(paytable)
    assert two.rtp == naive.pick_em_return() < five.rtp
    assert vp.analyze(paytable, coins="all").smaller_bets[0].rtp == two.rtp
    assert not two.bet.is_largest
    assert len(vp.analyze_hand(paytable, "As Ah Ad 2c", coins=2).holds) == 2
    simulated = vp.simulate(paytable, coins=2, hands=100_000)
    assert abs(simulated.rtp - two.rtp) < 4 * simulated.standard_error


@pytest.mark.slow
def test_or_better_has_every_higher_hand():
    head = 'bet = 6\n[[rules]]\ndealt = "Three of a Kind or better"\nmultiply = 2'
    analysis = vp.analyze(write_paytable("trips.toml", head))  # The figures are from a separate exact solver.
    assert float(analysis.rtp) == pytest.approx(0.946577127, abs=1e-9)
    assert float(analysis.variance) == pytest.approx(29.56666, abs=1e-5)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("short", "listed"),
    [
        ('"Full House or better"', '["Full House", "Four of a Kind"]'),
        ('"Four 3s or better"', '["Four 3s", "Four 5s", "Natural Four Aces"]'),
    ],
)
def test_or_better_is_its_hands_listed(short, listed):
    first, second = (vp.analyze(small(f"[[rules]]\nfinal = {hands}\nprize = 7")).rtp for hands in (short, listed))
    assert first == second


def test_or_better_in_modes_and_promotions():
    modes = '[modes.a]\nnext = { "Straight or better" = "b", "Quads or better" = "a" }\n[modes.b]'
    first = vp.load_paytable(write_paytable("modes.toml", modes)).feature.modes[0]
    to_b = {line.name for line, chances in first.after_lines if "b" in dict(chances)}
    assert to_b == {"Straight", "Flush", "Full House"}
    promoted = with_promotion(vp.load_paytable(JACKS), "Four of a Kind or better", Fraction(2))
    assert promoted.pays() == (1600, 100, 50, 9, 6, 4, 3, 2, 1)
    for paytable, is_higher in ((DEUCES, True), ("joker-poker-kings/20-7-5", False)):
        higher = [hand.name for hand in vp.load_paytable(paytable).hands_named("Five of a Kind or better")]
        assert ("Wild Royal Flush" in higher) == is_higher
    for lowest, royals_and_deuces in (("Wild Royal", (1600, 50, 400)), ("Four Deuces", (1600, 25, 400))):
        promoted = with_promotion(vp.load_paytable(DEUCES), f"{lowest} or better", Fraction(2))
        pays = tuple(promoted.line(hand).pays[-1] for hand in ("Royal", "Wild Royal", "Four Deuces", "Five of a Kind"))
        assert pays == (*royals_and_deuces, 15)


@pytest.mark.slow
def test_a_wild_game_has_its_own_wheel():
    analysis = vp.analyze(DEUCES, feature="hundred-play-wheel")  # The figure is from a separate exact solver.
    assert float(analysis.rtp) == pytest.approx(0.9893667919, abs=1e-9)


@pytest.mark.parametrize(
    ("game", "hundred", "lucky", "is_borrowed"),
    [  # From wizardofodds.com.
        ("double-bonus/9-7", "427.8", "421", False),
        (DEUCES, "458.19", "463", False),
        ("deuces-wild-bonus/9-4-4-3", "449.78", "463", False),
        ("joker-poker-kings/20-7-5", "458.19", "463", False),
        ("one-eyed-jacks/200-75-50", "458.19", "463", True),
    ],
)
def test_each_game_has_its_wheel_or_says_that_it_is_borrowed(game, hundred, lucky, is_borrowed):
    for feature, mean in (("hundred-play-wheel", hundred), ("lucky-quads-wheel", lucky)):
        assert f"mean = {mean} " in written_out(game, feature=feature)
        assert ("borrowed" in assumed(game, feature=feature)) == is_borrowed


def test_settings_that_go_by_the_name_or_the_pays():
    head = 'name = "Super Bonus Deuces"\nwild = ["2"]\nfeature = "hundred-play-wheel"\n[pays]\n"Five of a Kind" = 10'
    assert "mean = 439.87 " in vp.write_paytable(reopened(head + '\n"Royal Flush" = 800\n"Wild Royal" = 25'))
    assert "borrowed" not in assumed("9/5 ddb", feature="ultimate-aces")
    assert "borrowed" in assumed("9/6 ddb", feature="ultimate-aces")
    assert "25 = 16937830" in written_out("8/5 job", feature="royal-draw")  # A flush in its bonus draw pays 5 a coin.


@pytest.mark.parametrize(
    ("paytable", "options", "ours", "old", "new"),
    [
        (JACKS, {"feature": "super-times-pay"}, "17, 33", "10 = 4", "20 = 4"),
        (JACKS, {"feature": "hyper-bonus"}, "borrowed", "3.06", "3.5"),
        ("10/7 db", {"feature": "ultimate-x", "plays": 10}, "has the settings of", '"Flush" = 1', '"Flush" = 2'),
    ],
)
def test_our_assumption_ends_with_its_settings_and_the_users_stays(paytable, options, ours, old, new):
    text = written_out(paytable, **options).replace('assumed = "', 'assumed = "Seen in Reno. ')
    assert ours in assumed(reopened(text))
    edited = reopened(text.replace(old, new))
    assert assumed(edited) == "Seen in Reno."
    assert ours not in vp.write_paytable(edited)


def test_assumptions_in_the_web_form_and_beside_other_rules():
    head = 'feature = "super-times-pay"\nassumed = "Seen in Reno."\n[[rules]]\nfinal = "Flush"\nprize = 5'
    form = TableForm.of(vp.load_paytable(write_paytable("more.toml", head)))
    assert re.search(r"17, 33.*Seen in Reno", assumed(form.read()))
    form.rules[0]["multiply"] = "2 = 1, 3 = 1"
    assert assumed(form.read()) == "Seen in Reno."
    plain = write_paytable("plain.toml", 'assumed = "Seen in Reno."')
    assert re.search(r"17, 33.*Seen in Reno", written_out(plain, feature="super-times-pay"))


def sweep_rows(spec):
    call_json("sweep", spec, "--local", "--workers", 1)
    return call_json("query", "FROM sweep")


@pytest.mark.slow
def test_each_row_of_a_sweep_has_its_own_assumptions():
    text = written_out(JACKS, feature="super-times-pay").replace("10 = 4", "10 = { values = [4, 40] }")
    Path("grid.sweep.toml").write_text(text)
    assert ["17, 33" in (row["assumes"] or "") for row in sweep_rows("grid.sweep.toml")] == [True, False]


@pytest.mark.slow
def test_a_chance_may_be_swept_through_0_in_a_game_with_a_counter():
    rules = """[counters]\nlit = [0, 1]
        [[rules]]\nfinal = "Full House"\nchance = { values = [0, 0.5] }\nset = { lit = 1 }
        [[rules]]\nif = { lit = 1 }\nmultiply = 2\nset = { lit = 0 }\n"""
    Path("grid.sweep.toml").write_text(naive.toml(rules))
    never, sometimes = (row["rtp"] for row in sweep_rows("grid.sweep.toml"))
    assert never == pytest.approx(float(naive.value(naive.line_chances())))
    assert sometimes > never
    Path("grid.sweep.toml").write_text(naive.toml(rules.replace("multiply = 2", "multiply = -2")))
    with pytest.raises(vp.InputError, match="rule 2: `multiply`"):
        sweep_rows("grid.sweep.toml")


def test_rules_counters_and_modes_are_said_in_words():
    assert vp.load_paytable("fortune-x/double-double-bonus/9-6").feature.rules_in_words()[::2] == [
        "If offer is 1, with a chance of 0.11, offer becomes 2",
        "If offer is 2, 3, 5 or 8, the player may choose that the pay is multiplied by the value of offer and offer "
        "becomes 1",
    ]
    assert vp.load_paytable("shockwave/12-8").feature.settings_in_words()["In shockwave"] == (
        "On every deal, a play costs 5 coins and Four of a Kind pays 800 a coin. After Four of a Kind comes ordinary. "
        "Otherwise it lasts 10 deals, and then comes ordinary"
    )


@pytest.mark.slow
def test_hand_pays_start_at_2000_and_tax_is_only_withholding():
    (play,) = vp.rank_plays("9/6 ddb", denomination=5).plays
    paid = sum(hand.probability for hand in vp.analyze("9/6 ddb").hands if hand.pay * 25 >= 2000)
    assert play.hand_pays_per_hour == pytest.approx(600 * float(paid)) == pytest.approx(0.472, abs=1e-3)
    assert "since 2026" in " ".join(play.assumes)
    assert "not after income tax" in " ".join(vp.analyze(JACKS, denomination=5, tax="2000:24%").assumes)
    assert not vp.analyze(JACKS, denomination=5, tip="2000:20").assumes


@pytest.mark.slow
def test_a_bet_too_small_for_its_feature_passes_over_no_option():
    with pytest.raises(vp.InputError, match="rolled"):
        vp.analyze_hand(ULTIMATE_X, "Jh Js 9s 4s 2s", coins=5, state="2,1,1", rolled={"Dice": 7})
    quick_quads = vp.analyze("quick-quads/bonus-poker/8-5", coins=5, meter={"Royal Flush": 5000})
    assert "plays no part" in " ".join(quick_quads.notices)
    assert not vp.analyze("hot-roll/jacks-or-better/9-6", coins=5, meter={"Royal Flush": 5000}).notices


@pytest.mark.parametrize(
    "options",
    [
        {"meter": "Royal=8.000€"},
        {"meter": "Royal=8.000 €"},
        {"meter": "Royal=8.000"},
        {"pay": "Royal=1.000"},
        {"tax": "2.000:25%"},
        {"hands_per_hour": "1.000"},
    ],
)
def test_an_amount_with_two_meanings_is_refused(options):
    with pytest.raises(vp.InputError, match="thousands or decimals"):
        vp.load_paytable(JACKS, denomination=1, **options)


def test_amounts_with_one_meaning_are_read():
    for meter in ("8,000€", "8000", "$8,000.00"):
        assert vp.load_paytable(JACKS, denomination=1, meter=f"Royal={meter}").pays()[0] == 1600
    with pytest.raises(vp.InputError, match="not a number"):
        vp.load_paytable(JACKS, denomination="0,250")
    exact = vp.load_paytable(JACKS, pay={"Flush": 5.125}, denomination="1.1250")
    again = TableForm.of(exact).read()
    assert (again.lines, again.money) == (exact.lines, exact.money)


@pytest.mark.parametrize(("machine", "fits"), [("Flush Attack", True), ("Double Draw", False), ("Draw 6", False)])
def test_rules_are_advised_only_for_machines_that_they_can_say(machine, fits):
    with pytest.raises(vp.InputError, match="not solved here") as refusal:
        vp.load_paytable(write_paytable("machine.toml", f'name = "{machine}"'))
    assert ("[[rules]]" in str(refusal.value)) == fits
    with pytest.raises(vp.InputError, match="not solved here") as refusal:
        vp.load_paytable(f"9/6 job {machine}")
    assert ("[[rules]]" in str(refusal.value)) == fits


def test_a_written_file_records_its_machine_for_as_long_as_the_rules_are_its_own():
    machine = vp.load_paytable("hot-roll/jacks-or-better/9-6")
    text = vp.write_paytable(machine)
    unnamed, edited = text.replace('known_as = "hot-roll"\n', ""), text.replace("bet = 10", "bet = 9")
    read = [vp.read_paytables(each.encode(), "own.toml").paytables[0] for each in (text, unnamed, edited)]
    assert [each.feature.name for each in read] == ["hot-roll", "rules", "rules"]
    assert [each.hash == machine.hash for each in read] == [True, True, False]
