"""Sweeps of feature games, families, and feature games' holds and charts in a run."""

import random
from pathlib import Path

import pytest

import pipeline as vp
from pipeline import InputError
from pipeline.questions.sweep.grid import Solver
from pipeline.runs import feature_holds as holds_part
from tests.support import call_json, write_paytable

WHEEL = """bet = 6
plays = 3
[[rules]]
name = "Big Wheel"
final = "Four of a Kind"
per = "deal"
prize = {big_wheel_prize}
[[rules]]
chance = {rule_2_chance}
multiply = {{ 2 = 1, 5 = 1 }}"""
STREAK = """[counters]
free = {{ from = 0, to = 3 }}
[[rules]]
name = "Free"
if = {{ free = {{ from = 1, to = 3 }} }}
multiply = {free_multiply}
step = {{ free = -1 }}
[[rules]]
final = "Flush"
step = {{ free = 3 }}"""
MULTIPLIERS = """[ultimate_x]
plays = 3
[ultimate_x.multipliers]
"Royal Flush" = 2
"Straight Flush" = 2
"Four of a Kind" = 2
"Full House" = 12
Flush = {ultimate_x_multipliers_flush}
Straight = 7
"Three of a Kind" = 4
"Two Pair" = 3
"Jacks or Better" = 2"""
GRIDS = {
    "wheel": (WHEEL, {"big_wheel_prize": "{ values = [100, 900] }", "rule_2_chance": '{ values = [0, "1/4"] }'}),
    "counters": (STREAK, {"free_multiply": "{ from = 2, to = 3 }"}),
    "ultimate-x": (MULTIPLIERS, {"ultimate_x_multipliers_flush": "{ from = 5, to = 11, step = 6 }"}),
    "dream card": ("[dream_card]\nrate = {dream_card_rate}", {"dream_card_rate": '{ values = ["50.5%"] }'}),
}


def sweep(head, *options, pays=None):
    spec = write_paytable("grid.sweep.toml", head, pays or {"Flush": "{ from = 5, to = 6 }"})
    return call_json("sweep", spec, "--local", "--workers", 1, *options)


@pytest.mark.parametrize(("head", "ranges"), GRIDS.values(), ids=GRIDS)
def test_rows_are_what_analyze_gives(head, ranges):
    assert sweep(head.format(**ranges))["report"]
    rows = call_json("query", "FROM sweep")
    assert len({(row["flush"], *map(row.get, ranges)) for row in rows}) == len(rows) >= 2
    for row in rows[:: len(rows) - 1]:
        written = head.format(**{name: f"{row[name]:g}" for name in ranges}).partition("[[rules]]\nchance = 0\n")[0]
        analysis = call_json("analyze", write_paytable("one.toml", written, {"Flush": row["flush"]}))
        variance = analysis["variance"] + (analysis["plays"] - 1) * (analysis["covariance"] or 0)
        expected = analysis["rtp"], variance, analysis["hit_frequency"]
        assert (row["rtp"], row["variance"], row["hit_frequency"]) == pytest.approx(expected, rel=1e-8)


def test_keep_skips_boxes_and_loses_no_row(monkeypatch):
    head = WHEEL.format(
        big_wheel_prize="{ from = 50, to = 800, step = 50 }", rule_2_chance="{ from = 0.01, to = 0.08, step = 0.01 }"
    )
    sweep(head)
    wanted = call_json("query", "SELECT * EXCLUDE run_id FROM sweep WHERE rtp BETWEEN 0.99 AND 1")
    solved, outline = set(), Solver.outline
    monkeypatch.setattr(Solver, "outline", lambda solver, point: solved.add(point) or outline(solver, point))
    sweep(f'{head}\n[keep]\nrtp = ["99%", "100%"]')
    assert call_json("query", "SELECT * EXCLUDE run_id FROM sweep") == [pytest.approx(row) for row in wanted] != []
    assert len(solved) < 256 / 2


def test_keep_skips_nothing_where_a_higher_number_does_harm():
    head = "[[rules]]\nchance = { from = 0.1, to = 0.9, step = 0.1 }\nmultiply = 0.5\n[keep]\nrtp = [0.7, 0.8]"
    sweep(head, pays={"Flush": 6})
    assert [row["rule_1_chance"] for row in call_json("query", "FROM sweep")] == [0.4, 0.5]


@pytest.mark.parametrize(
    "head", ["", WHEEL.format(big_wheel_prize="{ values = [100, 300] }", rule_2_chance='{ values = ["1/30"] }')]
)
def test_a_family_is_the_nearest_paytables_as_files(head):
    pays = {"Flush": "{ from = 5, to = 7 }", "Full House": "{ from = 6, to = 9 }"}
    family = sweep(head, "--family", "96%,0.975", "--to", "family", pays=pays)["family"]
    returns = [row["rtp"] for row in call_json("query", "FROM sweep")]
    for member, target in zip(family, (0.96, 0.975), strict=True):
        assert (member["target"], member["rtp"]) == (target, min(returns, key=lambda rtp: abs(rtp - target)))
        assert float(vp.analyze(member["path"]).rtp) == pytest.approx(member["rtp"], rel=1e-12)
    assert sorted(file.name for file in Path("family").iterdir()) == ["grid-96.toml", "grid-97.5.toml"]
    with pytest.raises(InputError, match="already there"):
        sweep(head, "--family", "96%", "--to", "family")
    with pytest.raises(InputError, match="with its sign"):
        sweep(head, "--family", "96")


@pytest.mark.parametrize(
    ("head", "message"),
    [
        ("[[rules]]\nchance = { from = 0.5, to = 1.5, step = 0.5 }\nmultiply = 2", "rule_1_chance 1.5: .*from 0 to 1"),
        ("[[rules]]\nchance = { from = 0.1, to = 0.3 }\nmultiply = 2", "smaller `step`"),
        ('[[rules]]\nname = "A"\nprize = { values = [1] }\n' * 2, "called a_prize|two rules|same name"),
        ("[[rules]]\nmultiply = { mean = 2 }\n[keep]\nvariance = [0, 9]", "variance is not known"),
    ],
)
def test_bad_grids(head, message):
    with pytest.raises(InputError, match=message):
        sweep(head)
    assert not list(Path().glob("outputs/**/manifest.json"))


OFFER = """[counters]
pot = [0, 20]
[[rules]]
name = "Cash in"
optional = true
if = { pot = 20 }
multiply = 3
set = { pot = 0 }
[[rules]]
final = "Two Pair"
set = { pot = 20 }"""
BOOST = """[counters]
next = [1, 2.5]
[[rules]]
multiply = "next"
[[rules]]
final = "any"
set = { next = 1 }
[[rules]]
final = "Full House"
set = { next = 2.5 }"""


@pytest.mark.slow
def test_stored_holds_are_those_of_hand_and_a_run_says_what_it_lacks(monkeypatch):
    short = 'without = ["2-8"]\n'
    files = {
        "offer": write_paytable("offer.toml", short + OFFER),
        "roll": write_paytable("roll.toml", f'{short}feature = "hot-roll"'),
        "boost": write_paytable("boost.toml", short + BOOST),
        # These three have no rules at all.
        "fee": write_paytable("fee.toml", f"{short}bet = 6"),
        "quads": write_paytable("quads.toml", f"{short}[quick_quads]"),
        "dream": write_paytable("dream.toml", f"{short}[dream_card]\nrate = 0.5"),
        "x": write_paytable(
            "x.toml", short + MULTIPLIERS.format(ultimate_x_multipliers_flush=11).replace("= 3\n[", "= 1\n[")
        ),
    }
    streak = write_paytable("streak.toml", f"{short}[bonus_streak]\nplays = 1\nstreaks = {{ Flush = [2, 4] }}")
    pick = write_paytable("pick.toml", f'{short}feature = "pick-em"')
    files["suited"] = write_paytable("suited.toml", f'{short}[[rules]]\nfinal = "Royal Flush in Hearts"\nprize = 90000')
    files["plain"] = write_paytable("plain.toml", short)
    assert "4 games with a memory" in vp.run([*files.values(), streak, pick], local=True, skip="report").omits[0]
    for deal in ("Td Kh Qh 9h 9c", "Td Ks Qs 9s 9c"):
        best = {row["paytable_id"]: row for row in call_json("query", f"FROM best_holds('{deal}')")}
        assert (best["pick"]["hold"], "piles" in best["pick"]["omitted"], best["x"]["state"]) == (None, True, "1")
        for name, file in (files | {"streak": streak}).items():
            holds = vp.analyze_hand(file, deal, state=best[name]["state"] if name != "streak" else None).holds
            (hold,) = (hold for hold in holds if " ".join(hold.cards) == best[name]["hold"])
            assert (float(hold.cost), float(hold.ev)) == pytest.approx((0, best[name]["ev"]), abs=1e-9)
    with pytest.raises(vp.InputError, match="not five different cards of any"):
        vp.query("FROM best_holds('2d Kh Qh 9h 9c')")
    del files["suited"], files["plain"]
    run = vp.run([*files.values(), streak, pick], parts="feature-strategy,charts", local=True)
    assert [reason.split(":")[0] for reason in run.omits] == [
        *("pick has no rows in feature_strategy", "pick has no chart", "streak has no chart")
    ]
    assert "pick has no chart" in Path(run.report).read_text()
    assert {
        row["deals"]
        for row in call_json("query", "SELECT sum(weight) deals FROM feature_strategy GROUP BY paytable_id, state")
    } == {42_504}
    rows = call_json("query", "FROM feature_strategy WHERE paytable_id <> 'streak'")
    assert {(row["state"], row["takes"]) for row in rows if row["paytable_id"] == "offer"} == {
        *(("pot=0", None), ("pot=20", None), ("pot=20", "Cash in"))
    }
    for row in random.Random(0).sample(rows, 100):
        ranked = vp.analyze_hand(files[row["paytable_id"]], row["deal"], state=row["state"] or None)
        (hold,) = (hold for hold in ranked.holds if " ".join(hold.cards) == row["hold"])
        assert (float(hold.cost), float(hold.ev), hold.tied) == (
            pytest.approx(0, abs=1e-9),
            pytest.approx(row["ev"]),
            row["tied"],
        )
    for row in call_json("query", "FROM charts"):
        assert row["rtp"] == pytest.approx(float(vp.make_chart(files[row["paytable_id"]]).rtp))
    monkeypatch.setattr(holds_part, "MOST_ROWS", 1000)
    assert "limit of 1,000 rows" in vp.run(files["x"], parts="feature-strategy", local=True, skip="report").omits[0]


@pytest.mark.slow
def test_lines_in_order_and_an_optional_feature_can_be_swept():
    sweep('without = ["2-8"]', pays={"Sequential Royal": "{ values = [1000, 10000] }"})
    one = write_paytable("one.toml", 'without = ["2-8"]', {"Sequential Royal": 10000})
    assert call_json("query", "SELECT max(rtp) rtp FROM sweep") == [{"rtp": float(vp.analyze(one).rtp)}]
    split = '[split_card]\nrate = {}\npays = {{ "Five of a Kind" = 200 }}'
    sweep(split.format('{ values = ["20%", "30%"] }'), pays={"Flush": 6})
    expected = float(vp.analyze(write_paytable("one.toml", split.format('"30%"')), split_card=True).rtp)
    assert call_json("query", "SELECT rtp FROM sweep WHERE split_card_rate = 0.3") == [{"rtp": expected}]


def test_what_an_ordinary_spec_assumes_goes_with_its_rows():
    assert "The flush is a guess." in Path(sweep('assumed = "The flush is a guess."')["report"]).read_text()
    assert call_json("query", "SELECT DISTINCT assumes FROM sweep") == [{"assumes": "The flush is a guess."}]
