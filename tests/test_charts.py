"""Charts against published ones, and against a naive player who reads the saved text."""

import random
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest

import pipeline
from benchmarks.random_tables import random_table
from pipeline import InputError, analyze_hand, load_paytable
from pipeline.cards.deck import Deck
from pipeline.cards.notation import card_name
from pipeline.questions.chart import situations
from pipeline.questions.chart.chart import Judge
from pipeline.questions.chart.choices import load_choices
from pipeline.questions.chart.language import Language
from pipeline.questions.chart.text import load_chart, read_chart
from pipeline.questions.chart.vocabulary import vocabulary
from pipeline.questions.choosing import choose_bet
from pipeline.read.toml_writer import to_toml
from tests.naive import poker
from tests.naive.chart import Player
from tests.support import DATA, JACKS, call, call_json, slow, stored, write_paytable

DEUCES = "deuces-wild/25-15-9-5-3-2"
SIMPLE = DATA / "wizard-simple.chart.txt"


def test_a_published_chart_scores_its_published_return():
    scored = call_json("chart", JACKS, "--score", SIMPLE)
    assert round(scored["rtp"], 6) == 0.994593
    assert sum(line["probability"] for line in scored["lines"]) == pytest.approx(1)
    costs = [exception["cost"] for exception in scored["exceptions"]]
    assert costs == sorted(costs, reverse=True)
    assert sum(costs) + scored["cost_of_the_rest"] == pytest.approx(scored["optimal_rtp"] - scored["rtp"])
    for exception in scored["exceptions"][:3]:
        holds = {" ".join(hold.cards): hold.ev for hold in analyze_hand(load_paytable(JACKS), exception["deal"]).holds}
        assert holds[exception["hold"]] < holds[exception["best_hold"]] == max(holds.values())
    assert call_json("chart", "jacks-or-better/8-5", "--score", SIMPLE)["rtp"] < 0.973


@pytest.mark.parametrize(
    ("paytable", "lines", "published"),  # Wizard of Odds, and for 36 lines github.com/sigmajove/video-poker.
    [(JACKS, 16, 0.994593), slow(JACKS, 24, 0.9952), (JACKS, None, 0.995429), slow(DEUCES, 27, 1.0071)],
)
def test_derived_charts_match_the_best_published(paytable, lines, published):
    chart = call_json("chart", paytable, *(["--max-lines", lines] if lines else []))
    assert len(chart["lines"]) <= (lines or 36)
    assert published <= chart["rtp"] < chart["optimal_rtp"]
    assert all(line["deal"] for line in chart["lines"])


@pytest.mark.slow
def test_a_naive_player_earns_exactly_the_claimed_return():
    short = write_paytable("short.toml", 'without = ["2-5"]')  # It has a seventh of the deals.
    claimed = call_json("chart", short, "--save", "chart.txt")["rtp_exact"]
    player, judge = Player(Path("chart.txt").read_text(), set()), Judge(choose_bet(short))
    holds = []
    for row in judge.classes.deals.tolist():
        deal = list(map(card_name, row))
        holds.append(sum(1 << deal.index(card) for card in player.hold(deal)))
    assert judge.figures_with(np.array(holds)).rtp == Fraction(claimed)


@pytest.mark.slow
@pytest.mark.parametrize(
    "name", [DEUCES, "joker-poker-two-pair/16-8-5", "triple-triple-bonus/9-5", "black-jack-bonus/9-7", "odd.toml"]
)
def test_a_naive_player_follows_hard_charts_to_the_same_holds(name):
    Path("odd.toml").write_text(to_toml(random_table(36)))
    chart, paytable, rng = call_json("chart", name, "--save", "chart.txt"), load_paytable(name), random.Random(0)
    assert chart["optimal_rtp"] - chart["rtp"] < (4e-4 if paytable.deck.wild_count else 2e-4)
    game = poker.Game({}, paytable.deck.wild_names, paytable.deck.jokers)
    player, read, judge = (
        Player(Path("chart.txt").read_text(), game.wild),
        load_chart("chart.txt", paytable.deck, 0),
        Judge(choose_bet(paytable)),
    )
    assert judge.figures_with(read.play[1]).rtp == Fraction(chart["rtp_exact"])
    deals = [line["deal"].split() for line in chart["lines"]] + [rng.sample(game.deck, 5) for _ in range(500)]
    for deal in deals:
        held = read.line_for(paytable.deck.parse_deal(" ".join(deal)))[1]
        assert sorted(card_name(card)[0] for card in held) == sorted(card[0] for card in player.hold(deal)), deal


def test_versus_gives_the_published_loss():
    other = call_json("chart", "jacks-or-better/8-5", "--versus", JACKS, "--score", SIMPLE)["versus"]
    assert other["rtp"] == pytest.approx(0.97291233, abs=1e-8)
    assert (other["exceptions"][0]["played"], other["exceptions"][0]["better"]) == ("4 to a flush", "3 to a royal")
    assert "97.291233%" in call("chart", "jacks-or-better/8-5", "--versus", JACKS, "--score", SIMPLE)
    with pytest.raises(InputError, match="same deck"):
        call("chart", JACKS, "--versus", DEUCES)


def test_hand_names_the_chart_line():
    line = call_json("hand", JACKS, "2c Kd Kh 9s 5d")["chart_line"]
    assert (line["line"], line["cards"]) == ("high pair", ["Kd", "Kh"])
    assert "high pair, holding Kd Kh" in call("hand", JACKS, "2c Kd Kh 9s 5d", "--chart-line")
    assert "Chart line" not in call("hand", JACKS, "2c Kd Kh 9s 5d")


def test_a_chart_names_the_ranks_that_its_paytable_pays_apart():
    chart = pipeline.make_chart(JACKS, add_pay={"Four 7s": 250})
    assert {"three 7s", "pair of 7s"} <= {line.line for line in chart.lines}
    assert chart.optimal_rtp - chart.rtp < 1e-4


@pytest.mark.slow
@pytest.mark.parametrize("seed", [17, 23])  # The benchmark tries many more.
def test_charts_of_random_tables_lose_little(seed):
    chart = pipeline.make_chart(paytable := random_table(seed))
    assert chart.optimal_rtp - chart.rtp < (4e-4 if paytable.deck.wild_count else 2e-4)
    assert pipeline.score_chart(paytable, chart.text).rtp == chart.rtp


def test_a_sample_of_situations_stands_for_them_all(monkeypatch):
    judge = Judge(choose_bet(JACKS))
    rows, cells = np.arange(len(judge.classes)), vocabulary(judge.paytable.game, judge.high_cards, 0).cell_of_shape
    monkeypatch.setattr(situations, "MOST_SITUATIONS", len(rows) + 1)
    whole = situations.find_situations(judge, rows, cells)
    monkeypatch.setattr(situations, "MOST_SITUATIONS", 3000)
    sample = situations.find_situations(judge, rows, cells)
    assert len(sample.starts) <= 3001 < len(whole.starts) / 4
    discarding_all = judge.losses(np.zeros(len(rows), np.uint8)).sum()
    assert whole.losses[whole.starts[:-1]].sum() == pytest.approx(discarding_all)
    assert sample.losses[sample.starts[:-1]].sum() == pytest.approx(discarding_all, rel=0.01)


def test_a_run_stores_charts():
    path = call_json("run", "--local", JACKS, "--with", "charts")["path"]
    (row,), chart = stored(path, "charts").to_pylist(), call_json("chart", JACKS)
    assert (row["rtp_exact"], row["lines"]) == (chart["rtp_exact"], len(chart["lines"]))
    assert stored(path, "chart_lines")["line"].to_pylist() == [line["line"] for line in chart["lines"]]


def test_a_format_1_chart_still_opens():
    assert call_json("chart", DEUCES, "--score", DATA / "format-1/chart.txt")["rtp"] == pytest.approx(
        1.0075766, abs=1e-7
    )


@pytest.mark.parametrize(
    ("paytable", "text", "message"),
    [
        (JACKS, "pair\n4 to a royl\ndiscard all", "line 2: cannot read '4 to a royl'. Did you mean .*'4 to a royal'"),
        (JACKS, "3 to a straight flush, 1 gapp\ndiscard all", "line 1: cannot read '1 gapp'"),
        (JACKS, "pair\n1 high card", "no line fits"),
        (JACKS, "2. pair\n1. flush\ndiscard all", "line 2: this number is out of order"),
        (JACKS, "one card from K-5\ndiscard all", "from low to high"),
        (JACKS, "deck: 52 cards, 2 wild\ndiscard all", "the chart is for"),
        (JACKS, "format: 2\ndiscard all", "Upgrade"),
        (JACKS, "[one wild card]\ndiscard all", "unknown heading"),
        (JACKS, "pair\nlow pair\ndiscard all", "line 2: no deal is played by 'low pair'"),
        (JACKS, "five of a kind\ndiscard all", "line 1: no deal with no wild cards has 'five of a kind'"),
        (JACKS, "high pair (10-A)\ndiscard all", "line 1: 'high pair' means J Q K A here, and not '10-A'"),
        (JACKS, "low pair (2-9)\ndiscard all", "line 1: 'low pair' means 2 3 .* T here"),
        (JACKS, "# nothing", "this has 0"),
        (DEUCES, "pair\ndiscard all", "start each list with a heading"),
    ],
)
def test_a_bad_chart_is_refused(paytable, text, message):
    Path("chart.txt").write_text(text)
    with pytest.raises(InputError, match=message):
        call("chart", paytable, "--score", "chart.txt")


def test_save_overwrites_nothing_unasked(caplog):
    Path("mine.txt").write_text("format: 1\npair\nlow pair\ndiscard all")
    with pytest.raises(InputError, match="--force"):
        call("chart", JACKS, "--save", "mine.txt")
    call("chart", JACKS, "--score", "mine.txt")
    assert "line 3: no deal is played by 'low pair'" in caplog.text


PUBLISHED_WORDING = {
    "Dealt four of a kind, straight flush, or royal flush (25.00)": "four of a kind; straight flush; royal flush",
    "Suited 10/J, 10/Q, or 10/K": "suited TJ or TQ or TK",
    "KQ, KJ unsuited": "unsuited KQ or KJ",
    "Suited 10-J, no flush penalty": "suited TJ, no flush penalty",
    "2 unsuited high cards (if more than 2 then pick the lowest 2)": "2 unsuited high cards",
    "Four cards to an inside straight with 3 high cards": "4 to an inside straight, 3 high cards",
    "2 to a royal flush, J,Q high": "2 to a royal, no K or A",
    "4,5 to a royal flush": "royal flush; 4 to a royal",
    "Any pat straight or higher": "straight or better",
    "A, K, or Q only": "one card from Q-A",
    **dict.fromkeys(["Garbage, discard everything", "Nothing", "Draw 5 new cards", "Hold nothing"], "discard all"),
    **dict.fromkeys(["4 card royal", "Four-card royal flush draw", "Keep 4 to the royal", "4 to RF"], "4 to a royal"),
    **dict.fromkeys(["4-card open-ended straight", "4 cards to an open straight"], "4 to an outside straight"),
    "Any 3 card straight flush, 1 gap": "3 to a straight flush, 1 gap",
    "4 card inside straight with 3 high cards": "4 to an inside straight, 3 high cards",
    "Single high card": "1 high card",
    **dict.fromkeys(["High pair (J\u2013A)", "high pair (JJ - AA)", "high pair (J, Q, K, A)"], "high pair"),
    **dict.fromkeys(["low pair (2\u201410)", "Low pair [2s to 10s]", "low pair (2-T) (0.82)"], "low pair"),
    "2 suited high cards (J\u2212A), no flush penalty": "2 suited high cards, no flush penalty",
}


def test_lines_as_published_charts_word_them():
    language = Language(load_choices(Deck()).shapes, 0b1111 << 9)
    for published, ours in PUBLISHED_WORDING.items():
        assert (language.line(published) == language.line(ours)).all(), published
    for unclear in ("4 to a straight, flush", "3 to a royal, A", "3 to a straight flush (type 1)"):
        with pytest.raises(InputError, match="cannot read"):
            language.line(unclear)


def test_headings_as_published_charts_word_them():
    text = "# Mine\n## 0 deuces\ndiscard all\nHolding 1 Deuce:\ndeuce only\n**If you have two deuces**\n2 deuces only\n"
    text += "3 deuces\n3 deuces\n4 deuces\n4 deuces"
    assert [line.wilds for line in read_chart(text, Deck.from_names("2"), 0).lines] == [0, 1, 2, 3, 4]


def test_a_royal_in_a_list_for_wild_cards_is_a_wild_royal():
    text = "0 deuces\ndiscard all\n" + "".join(f"{n} deuces\npat royal flush\ndeuces only\n" for n in (1, 2, 3))
    chart, deck = read_chart(text + "4 deuces\n4 deuces", Deck.from_names("2"), 0), Deck.from_names("2")
    assert len(chart.line_for(deck.parse_deal("2c 2d 2h Ks As"))[1]) == 5


@pytest.mark.parametrize(("paytable", "lines"), [(DEUCES, 16), (DEUCES, 9), (JACKS, 2), slow("9/7 tdb", 6)])
def test_no_chart_breaks_a_dealt_top_hand(paytable, lines):
    chart = pipeline.make_chart(paytable, max_lines=lines).chart
    for deal in [
        "As Ks Qs Js Ts",
        *(["Ac Ad Ah As 3c"] if "tdb" in paytable else []),
        *(["2c 2d 2h Ks As"] if "deuces" in paytable else []),
    ]:
        assert len(chart.line_for(chart.deck.parse_deal(deal))[1]) == 5
    with pytest.raises(InputError, match=r"needs [2-9] lines"):
        pipeline.make_chart(paytable, max_lines=1)


def test_versus_names_the_ranks_that_decide():
    changes = pipeline.score_chart("9/6 ddb", SIMPLE, versus=JACKS).versus.exceptions
    aces = next(each for each in changes if (each.played, each.better) == ("two pair", "high pair"))
    assert (aces.better_ranks, aces.ranks_let_go, aces.share_of_similar) == ("AA", None, 1)


def test_a_saved_chart_states_its_meter_and_tax():
    chart = pipeline.score_chart(JACKS, "pair\ndiscard all", meter="Royal=6000", denomination=5, tax="1200:25%")
    comments = " ".join(chart.text.replace("# ", "").split())
    assert "Royal Flush meter 6000" in comments
    assert "denomination 5, tax 1200:25%" in comments


@pytest.mark.slow
def test_a_chart_of_quick_quads_keeps_them_and_draws_to_them():
    found = pipeline.make_chart("quick-quads/bonus-poker/8-5")
    for deal, kept in [("8c 8d 8h 5s 3s", 5), ("8c 8d 8h 5s Ks", 4), ("8c 8d 8h Qs Ks", 3), ("4c 4d 4h As 3s", 5)]:
        assert len(found.chart.line_for(Deck().parse_deal(deal))[1]) == kept
    assert found.optimal_rtp - found.rtp < 3e-4
