"""What holds for every game: played with real cards it returns what the solver says, and no title is passed over."""

import csv
import json
import pickle
import re
from pathlib import Path

import pytest

import pipeline as vp
from pipeline.games.registry import VARIANTS
from pipeline.questions.choosing import choose_bet
from pipeline.read.catalogue import catalogue
from tests.support import DATA, JACKS, JACKS_PAYS, call, call_json, slow, stored, write_paytable

# The head of a file that plays each game on 9/6.
GAMES = {
    "ordinary": "",
    "split_card": 'feature = "split-card"\n[split_card]\npays = { "Five of a Kind" = 200 }',
    "ultimate_x": "[ultimate_x]\nplays = 2\n[ultimate_x.multipliers]\n"
    + "\n".join(f'"{hand}" = 2' for hand in JACKS_PAYS),
    "bonus_streak": '[bonus_streak]\nplays = 2\nstreaks = { "Two Pair" = [2, 4] }',
    "pick_em": "[pick_em]",
    "rules": 'feature = "fortune-x"',
    "hot_roll": 'feature = "hot-roll"\nplays = 2',
    "modes": 'feature = "multi-strike"',
    "dream_card": "[dream_card]\nrate = 0.5",
    "quick_quads": 'feature = "wheel-poker"\n[quick_quads]',
}
EVERY_GAME = [*list(GAMES)[:1], *map(slow, list(GAMES)[1:])]
NO_CHART = {"split_card": "the split card", "bonus_streak": "the queues", "pick_em": "the piles"}
RETURNS = {
    row["paytable_id"]: float(row["rtp"])
    for row in csv.DictReader((DATA / "feature-returns.csv").read_text().splitlines())
}
ONE_OF_EACH = {
    "/".join(name.split("/")[:-2][:2]) or name.split("/")[0]: name for name in RETURNS if "streak/jacks" not in name
}


def file_for(game, name="game.toml"):
    return write_paytable(name, f'game = "jacks-or-better"\n{GAMES[game]}')


def test_every_game_is_tried_here():
    assert {variant.key for variant in VARIANTS} <= set(GAMES)
    assert sorted(RETURNS) == sorted(paytable.id for paytable in catalogue() if paytable.feature)


@pytest.mark.parametrize("game", EVERY_GAME)
def test_real_cards_give_the_solvers_figures_in_long_sessions_and_short(game, small_samples):
    file = file_for(game)
    simulated, analysis = vp.simulate(file, hands=300_000), vp.analyze(file)
    assert simulated.expected_rtp == analysis.rtp
    assert abs(simulated.rtp - analysis.rtp) < 4 * simulated.standard_error
    assert all(abs(h.probability - h.expected_probability) < 5 * h.standard_error for h in simulated.hands)
    risk, short = vp.assess_risk(file, hands=2), vp.simulate(file, hands=2, sessions=100_000, seed=1).sessions
    assert abs(short.ahead - risk.results.chance_ahead) < 4 * short.ahead_standard_error + risk.results.error


@pytest.mark.parametrize("game", EVERY_GAME)
def test_every_command_is_about_the_same_game(game, small_samples):
    file, deal = file_for(game), "As Ks Qs 4d" if game == "pick_em" else "As Ks Qs 4d 4h"
    rtp = call_json("analyze", file)["rtp"]
    Path("log.csv").write_text(f'deal,hold,state\n{deal},As Ks 4d,"{vp.analyze_hand(file, deal).state or ""}"')
    review, run = call_json("review", file, "log.csv"), call_json("run", file, "--local")
    assert (review["optimal_rtp"], review["mistakes"]) == (rtp, 1)
    assert stored(run["path"], "paytables")["top_bet_rtp"].to_pylist() == [pytest.approx(rtp, abs=1e-9)]
    assert call_json("par", file, "--to", "par.xlsx")["paytables"][0]["bets"][0]["rtp"] == rtp
    if game in NO_CHART:
        with pytest.raises(vp.InputError, match=f"the best hold depends on .*{NO_CHART[game]}.*--feature none"):
            call("chart", file)
    else:
        chart = call_json("chart", file, "--max-lines", 8)
        assert rtp - 0.1 < chart["rtp"] < chart["optimal_rtp"] == rtp
    if game != "bonus_streak":
        meter = call_json("breakeven", file, "--line", "Royal Flush")["meter_coins"]
        assert not meter or vp.analyze(file, meter={"Royal Flush": meter - 1}).rtp < 1
        assert vp.analyze(file, meter={"Royal Flush": meter}).rtp >= 1


@pytest.mark.parametrize("game", EVERY_GAME)
def test_the_trainer_pays_each_hand_by_its_line_multiplier_and_prize(game):
    machine, multipliers = vp.train(file_for(game), seed=3, credits=10**4), set()
    for _ in range(60):
        before, stake = machine.credits + machine.win, machine.cabinet.stake
        machine.deal_or_draw()
        while machine.offer:
            machine.take()
        for position in (
            set(machine.cabinet.rank([c for c in machine.cards if c is not None]).holds[0].positions) - machine.held
        ):
            machine.press_card(position)
        machine.deal_or_draw()
        for hand in machine.final_hands:
            pay = (JACKS_PAYS | {"Five of a Kind": 200})[hand.line.name] if hand.line else 0
            assert hand.win == 5 * pay * hand.multiplier + hand.prize
            multipliers.add(hand.multiplier)
        assert machine.credits + machine.win == before - stake + sum(h.win for h in machine.final_hands)
    assert (len(multipliers) > 1) == (game in ("ultimate_x", "bonus_streak", "rules", "hot_roll", "modes"))


@pytest.mark.parametrize("game", GAMES)
def test_a_game_survives_its_file_and_pickling(game):
    bet = choose_bet(file_for(game))
    Path("copy.toml").write_text(vp.write_paytable(bet.paytable))
    assert choose_bet("copy.toml") == bet == pickle.loads(pickle.dumps(bet))
    ordinary = vp.load_paytable("game.toml", feature="none")
    assert (ordinary.hash == bet.paytable.hash) == (game in ("ordinary", "split_card"))
    assert vp.analyze(ordinary).rtp == vp.analyze(JACKS).rtp


@pytest.mark.slow
@pytest.mark.parametrize("paytable_id", ONE_OF_EACH.values())
def test_published_and_reference_returns(paytable_id):
    """One table of each feature and game. A run checks every published figure of the catalogue."""
    analysis = vp.analyze(paytable_id)
    assert float(analysis.rtp) == pytest.approx(RETURNS[paytable_id], abs=1e-9)
    assert analysis.rtp_error < 1e-9
    assert (analysis.rtp_error == 0) == (analysis.rtp_exact is not None)
    assert not analysis.notices


@pytest.mark.parametrize(
    ("source", "options", "same_as"),
    [
        ("8/6 job", {"feature": "Ultimate X", "plays": 10}, "ultimate-x/jacks-or-better/8-6/10-play"),
        ("8/6 job ultimate x 10-play", {}, "ultimate-x/jacks-or-better/8-6/10-play"),
        ("Triple Play UltimateX 9/6 DDB", {}, "ultimate-x/double-double-bonus/9-6/3-play"),
        ("9/5 ddb ultimate x bonus streak", {"plays": 5}, "bonus-streak/double-double-bonus/9-5/5-play"),
        ("hot-roll/jacks-or-better/9-6", {"feature": "multi_strike"}, "multi-strike/jacks-or-better/9-6"),
        ("9/6 job", {"feature": "dream-card"}, "dream-card/jacks-or-better/9-6"),
        ("12/8 Shock Wave", {}, "shockwave/12-8"),
        ("Pick'em", {}, "pick-em/18-15"),
    ],
)
def test_a_feature_is_found_by_name(source, options, same_as):
    found, expected = vp.load_paytable(source, **options), vp.load_paytable(same_as)
    assert (found.feature, found.feature.name, found.pays()) == (
        expected.feature,
        expected.feature.name,
        expected.pays(),
    )


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([JACKS, "--feature", "ultimate-x"], "Add --plays"),
        ([JACKS, "--feature", "ultimate-x", "--plays", 4], "known for this game at 3 or 5 or 10 plays"),
        (["all-american/40-8", "--feature", "dream-card"], r"not known. Give them in a \[dream_card\]"),
        (["9/6 ddb", "--feature", "multi-strike"], r"only for deuces-wild and jacks-or-better.*\[modes\]"),
        ([JACKS, "--feature", "ultimat-x"], "Did you mean 'ultimate-x'"),
        (["9/6 job max action"], "Max Action is not solved"),
        (["9/6 job", "--feature", "big-times-draw"], r"not known for jacks-or-better.*write a rule for each highest"),
        (["9/5 job", "--feature", "super-times-pay-wheel"], "known as 3-play or 5-play"),
        (["nsud", "--feature", "none", "--state", "2"], "The ordinary game does not work with --state"),
        (["pick-em/18-15", "--plays", 3], "Pick'em does not work with --plays"),
        (["hot-roll/jacks-or-better/9-6", "--coins", 11], "takes 10 coins"),
    ],
)
def test_what_is_not_known_is_refused(arguments, message):
    with pytest.raises(vp.InputError, match=message):
        call("analyze", *arguments)


@pytest.mark.parametrize(
    ("name", "title", "message"),
    [
        ("a.csv", "Ultimate X Five Play", "--feature ultimate-x --plays 5"),
        ("a.txt", "DOUBLE SUPER TIMES PAY", "--feature double-super-times-pay"),
        ("a.csv", "Jacks or Better Spin Poker", "--feature spin-poker"),
        ("a.csv", "Mystery Bonus", "Mystery Bonus, which is not solved"),
        ("job_multistrike.csv", "Jacks or Better", "--feature multi-strike"),
        ("HotRoll.toml", "Jacks or Better", "--feature hot-roll"),
        ("a.toml", "Pick ’em", "--feature pick-em"),
        ("a.json", "Dream Card Poker", "--feature dream-card"),
    ],
)
def test_a_title_never_gets_the_ordinary_return(name, title, message):
    if name.endswith("toml"):
        write_paytable(name, f'name = "{title}"')
    else:
        rows = "".join(f"{hand},{pay}\n" for hand, pay in JACKS_PAYS.items())
        Path(name).write_text(json.dumps({"name": title, "pays": JACKS_PAYS}) if "json" in name else f"{title}\n{rows}")
    for command in (["analyze", name], ["run", name, "--local"], ["import", name, "--to", "saved"]):
        with pytest.raises(vp.InputError, match=rf"{re.escape(message)}.*--feature none"):
            call(*command)
    (saved,) = call_json("import", name, "--to", "saved", "--feature", "none")
    assert saved["rtp"] == call_json("analyze", saved["path"])["rtp"] == float(vp.analyze(JACKS).rtp)


def test_titles_that_only_look_like_a_feature_are_ordinary():
    for title in ("Bonus Poker Deluxe", "Triple Play", "Luxor bar top", "Super Double Bonus"):
        assert not vp.load_paytable(write_paytable("a.toml", f'name = "{title}"\ngame = "job"')).feature


def test_list_filters_by_feature():
    everything = call_json("list")
    for name, feature in (("shockwave", "shockwave"), ("none", None)):
        assert call_json("list", "--feature", name) == [row for row in everything if row["feature"] == feature] != []
