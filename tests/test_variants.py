"""What holds for every game: each command answers or gives the one refusal, and no title is passed over."""

import csv
import json
import pickle
import re
from pathlib import Path

import pytest

import pipeline as vp
from pipeline.api.choosing import choose_bet
from pipeline.load.catalogue import catalogue
from pipeline.play.machine import Phase
from pipeline.variants.registry import VARIANTS
from tests.support import DATA, JACKS, JACKS_PAYS, call, call_json, slow, stored, write_paytable

# For each game, the head of a file that plays it on 9/6, and the commands that it refuses.
GAMES = {
    "ordinary": ("", ""),
    "split_card": (
        'feature = "split-card"\n[split_card]\npays = { "Five of a Kind" = 200 }',
        "chart sweep progressive",
    ),
    "ultimate_x": (
        "[ultimate_x]\nplays = 2\n[ultimate_x.multipliers]\n" + "\n".join(f'"{hand}" = 2' for hand in JACKS_PAYS),
        "sweep progressive",
    ),
    "bonus_streak": ('[bonus_streak]\nplays = 2\nstreaks = { "Flush" = [2, 4] }', "chart breakeven sweep progressive"),
    "modes": ('feature = "shockwave"', "sweep progressive"),
    "dream_card": ("[dream_card]\nrate = 0.5", "chart sweep progressive"),
    "quick_quads": ("[quick_quads]", "chart sweep progressive"),
    "pick_em": ("[pick_em]", "chart sweep progressive"),
}
COMMANDS = {
    "analyze": [],
    "hand": [],
    "chart": ["--max-lines", 8],
    "risk": ["--hands", 50, "--bankroll", 40],
    "simulate": ["--hands", 300_000],
    "breakeven": ["--line", "Royal Flush"],
    "progressive": ["--line", "Royal Flush", "--reset", 4000, "--contribution", "0.1%"],
    "par": ["--to", "par.xlsx", "--force"],
    "review": ["log.csv"],
    "run": ["--local"],
    "sweep": ["--local"],
}
RETURNS = {
    row["paytable_id"]: float(row["rtp"])
    for row in csv.DictReader((DATA / "feature-returns.csv").read_text().splitlines())
}
ONE_OF_EACH = {
    "/".join(name.split("/")[:-2][:2]) or name.split("/")[0]: name for name in RETURNS if "streak/jacks" not in name
}


def file_for(game, name="game.toml"):
    return write_paytable(name, f'game = "jacks-or-better"\n{GAMES[game][0]}')


def test_every_game_is_tried_here():
    assert sorted(GAMES) == sorted(variant.key for variant in VARIANTS)
    assert sorted(RETURNS) == sorted(paytable.id for paytable in catalogue() if paytable.feature)


@pytest.mark.parametrize("game", [*list(GAMES)[:1], *map(slow, list(GAMES)[1:])])
def test_every_command_answers_or_refuses(game, small_samples):
    answers, deal = {}, "As Ks Qs 4d" if game == "pick_em" else "As Ks Qs 4d 4h"
    state = vp.analyze_hand(file_for(game), deal).state or ""
    Path("log.csv").write_text(f'deal,hold,state\n{deal},As Ks 4d,"{state}"')
    for command, arguments in COMMANDS.items():
        file = file_for(game, "game.sweep.toml" if command == "sweep" else "game.toml")
        arguments = [deal] if command == "hand" else arguments
        if command in GAMES[game][1].split():
            with pytest.raises(vp.InputError, match=rf"does not work with `vpoker {command}`.*--feature none"):
                call(command, file, *arguments)
        else:
            answers[command] = call_json(command, file, *arguments)
            assert (
                command in ("run", "sweep", "par")
                or (game, command) == ("split_card", "breakeven")
                or call(command, file, *arguments)
            )
    rtp, simulated = answers["analyze"]["rtp"], answers["simulate"]
    assert stored(answers["run"]["path"], "paytables")["top_bet_rtp"].to_pylist() == [pytest.approx(rtp, abs=1e-9)]
    assert ("returns" in answers["run"]["tables"]) == (game == "ordinary")
    assert abs(simulated["rtp"] - rtp) < 4 * simulated["standard_error"]
    assert all(abs(h["probability"] - h["expected_probability"]) < 5 * h["standard_error"] for h in simulated["hands"])
    assert answers["hand"]["holds"][0]["cost"] == 0
    assert answers.get("risk", {"rtp": rtp})["rtp"] == answers.get("chart", {"optimal_rtp": rtp})["optimal_rtp"] == rtp
    assert answers["par"]["paytables"][0]["bets"][0]["rtp"] == answers["review"]["optimal_rtp"] == rtp
    assert answers["review"]["mistakes"] == 1
    if "breakeven" in answers:
        meter = answers["breakeven"]["meter_coins"]
        assert not meter or vp.analyze("game.toml", meter={"Royal Flush": meter - 1}).rtp < 1
        assert vp.analyze("game.toml", meter={"Royal Flush": meter}).rtp >= 1


@pytest.mark.parametrize("game", [*list(GAMES)[:1], *map(slow, list(GAMES)[1:])])
def test_the_trainer_agrees_with_its_own_best_holds(game):
    def session():
        machine = vp.train(file_for(game), seed=3, credits=10**4)
        for _ in range(12):
            machine.deal_or_draw()
            best = machine.cabinet.rank([card for card in machine.cards if card is not None]).holds[0]
            for position in set(best.positions) - machine.held:
                machine.press_card(position)
            machine.deal_or_draw()
            assert machine.phase != Phase.HOLDING
        return machine.hands, machine.mistakes, machine.credits + machine.win

    assert session() == session()
    assert session()[:2] == (12, 0)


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
        (["9/6 job spin poker"], "Spin Poker is not solved"),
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
        ("a.txt", "DOUBLE SUPER TIMES PAY", "Double Super Times Pay, which is not solved"),
        ("a.csv", "Jacks or Better Spin Poker Deluxe", "Spin Poker, which is not solved"),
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
    for title in ("Bonus Poker Deluxe", "Split Card Jacks", "Triple Play", "Luxor bar top", "Super Double Bonus"):
        assert not vp.load_paytable(write_paytable("a.toml", f'name = "{title}"\ngame = "job"')).feature


def test_list_filters_by_feature():
    everything = call_json("list")
    for name, feature in (("shockwave", "shockwave"), ("none", None)):
        assert call_json("list", "--feature", name) == [row for row in everything if row["feature"] == feature] != []
