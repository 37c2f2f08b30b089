"""Paytable files, folders and shorthand."""

import re
import shutil
from pathlib import Path

import pytest

from pipeline import InputError, analyze, load_paytable
from pipeline.cards.deck import Deck
from pipeline.games.registry import FEATURES
from pipeline.read.catalogue import catalogue
from pipeline.read.sources import load_all
from pipeline.read.titles import find_mention
from pipeline.read.toml_writer import to_toml
from tests.support import JACKS, JACKS_PAYS, ROOT, ordinary_catalogue, write_paytable


def test_every_catalogue_paytable_reads_back_from_toml():
    for paytable in catalogue():
        Path("copy.toml").write_text(to_toml(paytable))
        assert load_paytable("copy.toml") == paytable


@pytest.mark.parametrize(
    ("head", "changes", "message"),
    [
        ("", {"Ful House": 9}, "line 12: unknown hand 'Ful House'. Did you mean 'Full House'?"),
        ("", {"Quads": 30}, "lines 5 and 12 give different pays for Four of a Kind"),
        ("", {"Flush": -6}, "line 7: the pay for Flush is -6, and cannot be negative"),
        ("", {"Flush": '"six"'}, "line 7: the pay for Flush is 'six', which is not a number"),
        ("", {"Flush": "true"}, "not a number"),
        ("", {"Flush": "nan"}, "out of range"),
        ("", {"Flush": "1e999999999"}, "out of range"),
        ("", {"Flush": ""}, "line 7: '\"Flush\" =': not valid TOML"),
        ("", {"Flush": "6\nFlush = 5"}, "given twice"),
        ("", {"Flush": 10_000_001}, "above the limit of 10,000,000"),
        ("", {"Flush": 0.00001}, "more than 4 decimal places"),
        ("", {"Nothing": 1}, "cannot be paid"),
        ("coins = [1, 5]", {"Flush": [6, 12, 18]}, "Flush has 3 pays, but the bets are 1, 5 coins"),
        ("coins = [6]", {}, "line 1: coins must list bets from 1 to 5"),
        ("joker = 1", {}, "line 1: unknown key 'joker'. Did you mean 'jokers'?"),
        ("jokers = 6", {}, "0 to 5 jokers"),
        ('without = ["2-Q"]', {}, "at least 3 ranks"),
        ('wild = ["2"]\nwithout = [2]', {}, "both wild and removed"),
        ('name = "Short Deck Jacks"', {}, "speaks of a short deck"),
        ('jokers = "1"', {}, "jokers must be a whole number"),
        ('wild = ["Z"]', {}, "cannot read a card"),
        ('game = "deuces-wlid"', {}, "Did you mean 'deuces-wild'?"),
        ('id = ""', {}, "the id must be"),
        ("[money]\ncashback = 0.5", {}, "would be 50% of each bet"),
        ("[split_card]\nrate = 25", {}, "Write a percentage with its sign"),
        ("", {"Wild Royal": 100}, "cannot tell which cards are wild"),
    ],
)
def test_bad_files_are_refused_with_the_cause(head, changes, message):
    with pytest.raises(InputError, match=f"^bad.toml: .*{re.escape(message)}"):
        load_paytable(write_paytable("bad.toml", head, changes))


def test_bets_default_to_the_lists_and_are_never_invented():
    assert load_paytable(write_paytable("a.toml", changes={"Royal Flush": [250, 500, 2400]})).coins == (1, 2, 3)
    with pytest.raises(InputError, match="no pays for a bet of 1"):
        analyze(load_paytable(write_paytable("b.toml")), coins=1)


def test_an_unseen_game_needs_no_code():
    path = write_paytable("sevens.toml", 'wild = ["7"]\njokers = 1', {"Four Sevens": 200, "Four Js-Ks with A-4": 90})
    paytable = load_paytable(path)
    assert paytable.deck == Deck.from_names("7", 1)
    assert paytable.line("four_7s").pays == (200,)


def test_doubtful_paytables_are_warned_of():
    head = 'game = "job"\n[published]\npercent = "99.56"'
    found = " ".join(analyze(write_paytable("a.toml", head, {"Five Aces": 9, "Flush": 30})).notices)
    assert "Five Aces can never be paid" in found
    assert "outside 80% to 110%" in found
    assert "99.56%, does not match" in found
    assert not analyze(JACKS).notices


def test_a_folder_gives_ids_by_path_and_passes_over_other_files():
    write_paytable("tables/bar/top.toml")
    write_paytable("tables/named.toml", 'id = "my/own"')
    for name in ("README.md", ".hidden.toml", "grid.sweep.toml", "photo.png", "~$lock.xlsx"):
        Path("tables", name).write_text("not a paytable")
    shutil.copy(ROOT / "paytables" / "games.toml", "tables")
    assert [paytable.id for paytable in load_all(["tables"])] == ["bar/top", "my/own"]


def test_every_bad_file_is_listed():
    write_paytable("tables/a.toml", 'id = "Same"')
    write_paytable("tables/b.toml", 'id = "same"')
    write_paytable("tables/c.toml", changes={"Flush": -1})
    Path("empty").mkdir()
    with pytest.raises(InputError) as error:
        load_all(["tables", "empty", "absent.toml"])
    assert [problem.split()[0] for problem in error.value.problems] == [
        *("tables/c.toml:", "empty:", "'absent.toml':", "tables/a.toml")
    ]


@pytest.mark.parametrize(
    ("text", "paytable_id"),
    [
        ("9/6 job", JACKS),
        ("Jacks or Better 9-6", JACKS),
        ("job 1-2-3-4-6-9-25-50-800", JACKS),
        ("job 4000/250/125/45/30/20/15/10/5", JACKS),
        ("full pay jacks", JACKS),
        ("ddb 9-6", "double-double-bonus/9-6"),
        ("ddb 800-50-400-160-160-80-50-9-6-4-3-1-1", "double-double-bonus/9-6"),
        ("ddb 1-1-3-4-6-9-50-50-80-160-160-400-800", "double-double-bonus/9-6"),
        ("9/7/5 double bonus", "double-bonus/9-7"),
        ("9/6/4 DB", "double-bonus/9-6-st4"),
        ("25/15/9/4/4/3 deuces", "deuces-wild/25-15-9-4-4-3"),
        ("25-15-9-5 DW", "deuces-wild/25-15-9-5-3-2"),
        ("25/15/10 deuces", "deuces-wild/25-15-10-4-4-3"),
        ("ACE$ bonus poker", "bonus-poker/8-5-aces-in-order"),
        ("500/17/10 loose deuces", "loose-deuces/25-17-10-4-3-2"),
        ("FP JoB", JACKS),
        ("FPDW", "deuces-wild/25-15-9-5-3-2"),
        ("NSUD 25-16-10", "deuces-wild/25-16-10-4-4-3"),
        ("Two Pair Joker Poker 16/8/5", "joker-poker-two-pair/16-8-5"),
        ("Illinois Deuces", "deuces-wild/25-15-9-4-4-3"),
        ("colorado", "deuces-wild/25-16-13-4-3-2"),
        ("9/5 TB+", "triple-bonus-plus/9-5"),
        ("9/4 BDW", "deuces-wild-bonus/9-4-4-3"),
        ("8/5 BDlx", "bonus-poker-deluxe/8-5"),
        ("15/9/5 deuces wild", "deuces-wild/25-15-9-5-3-2"),
        ("16/10 NSU deuces wild", "deuces-wild/25-16-10-4-4-3"),
        ("15/10 loose deuces", "loose-deuces/25-15-10-4-3-2"),
        ("8/5 double bonus", "double-bonus/8-5-st4"),
        ("full pay bonus poker", "bonus-poker/8-5"),
        ("10/7/80 db", "double-bonus/10-7-sf80"),
        ("8/5/35 bonus", "bonus-poker/8-5-aces35-low35-quads35"),
        ("45/30 job", JACKS),
        ("4,000/250/125/45/30/20/15/10/5 job", JACKS),
        ("97.30% JOB : 1-2-3-4-5-8-25-50-800", "jacks-or-better/8-5"),
        ("9/6 DDB (98,98 %)", "double-double-bonus/9-6"),
        ("9/6 db 96.38%", "double-bonus/9-6-st4"),
        ("98.91% DW", "deuces-wild/25-15-9-4-4-3"),
        ("DW44", "deuces-wild/25-15-9-4-4-3"),
        ("8/5 A&F", "aces-and-faces/8-5"),
        ("8/5 Aces 'n' 8s", "aces-and-eights/8-5"),
        ("8/5 SA", "super-aces-bonus/8-5"),
        ("KBJW 1-1-2-3-5-7-20-50-100-200-800", "joker-poker-kings/20-7-5"),
        ("9/6 Jacks+", JACKS),
        ("DBL DBL BONUS 9/6", "double-double-bonus/9-6"),
        ("TRPL DBL BNS PKR 9/7", "triple-double-bonus/9-7"),
        ("Triple Play 9/6 DDB", "double-double-bonus/9-6"),
        ("Double Bonus 6/5", "double-bonus/6-5"),
        ("12/9/6 DJW", "deuces-and-joker/12-9-6-3-3-3"),
    ],
)
def test_shorthand(text, paytable_id):
    assert load_paytable(text).id == paytable_id


def test_every_id_without_a_suffix_is_what_its_shorthand_means():
    for paytable in ordinary_catalogue():
        game, numbers = paytable.id.split("/")
        if re.fullmatch(r"[\d-]+", numbers):
            assert load_paytable(f"{numbers} {game}") == paytable


def test_a_full_list_by_pay_means_those_pays():
    for paytable in ordinary_catalogue():
        if re.fullmatch(r".*/[\d-]+", paytable.id):
            numbers = "-".join(map(str, sorted(paytable.pays())))
            assert load_paytable(f"{paytable.game_id} {numbers}").pays() == paytable.pays(), paytable.id


def test_shorthand_outside_the_catalogue_takes_the_usual_pays(caplog):
    paytable = load_paytable("7/7 job")
    assert (paytable.pays(), paytable.coins, paytable.published) == ((800, 50, 25, 7, 7, 4, 3, 2, 1), (5,), None)
    assert "its other pays are those of jacks-or-better/7-6" in caplog.text
    assert "jacks-or-better/7-6" in analyze("7/7 job").assumes[0]
    assert float(analyze("9/5 db").rtp) == pytest.approx(0.9527, abs=5e-5)  # Wizard of Odds.


@pytest.mark.parametrize("game", ["db", "daf", "job", "ddb", "tdb", "super aces", "white hot aces"])
def test_a_lower_name_never_pays_more(game):
    pays = {
        (house, flush): load_paytable(f"{house}/{flush} {game}").pays() for house in range(7, 12) for flush in (5, 6, 7)
    }
    for (house, flush), own in pays.items():
        for higher in {(house + 1, flush), (house, flush + 1)} & pays.keys():
            assert all(pay <= other for pay, other in zip(own, pays[higher], strict=True)), higher


def test_a_return_in_shorthand_is_checked():
    with pytest.raises(InputError, match=r"does not return 99\.54%"):
        load_paytable("9/5 job 99.54%")
    assert "99.54%, does not match" in " ".join(analyze("99.54% job 1-2-3-4-5-8-25-50-800").notices)


@pytest.mark.parametrize(
    "title",
    ["Mystery Bonus Poker", "LOUISIANA DBL", "flush_attack", "Second Chance Royal", "3 Way Action", "Poppin Multiplier",
     "Draw 'til You Win", "SupaJax", "Magic Video Poker", "Ultimate X Gold", "Split Card", "splitcard", "Hot Roll"],
)  # fmt: skip
def test_a_features_name_never_gets_the_ordinary_return(title):
    path = write_paytable("a.toml", f'name = "9/6 Jacks or Better {title}"')
    for source in (path, f"{title}\n" + "".join(f"{hand},{pay}\n" for hand, pay in JACKS_PAYS.items())):
        with pytest.raises(
            InputError, match=r"names .*(\[\[rules\]\]|no second draw|feature='[a-z-]+').*feature='none'"
        ):
            load_paytable(source)
        assert not load_paytable(source, feature="none").feature


def test_every_solved_feature_is_known_by_its_title():
    for feature in FEATURES:
        assert [find_mention(f"9/6 {title}").feature for title in feature.titles.values()] == list(feature.titles)
    assert load_paytable(write_paytable("split-card.toml"), split_card=True).feature
    assert not any(map(find_mention, ["Bonus 6/5", "bonus-6-5", "Double Double Pay Table", "Five Card Draw Poker"]))


@pytest.mark.parametrize(
    ("text", "pays"),
    [
        ("9/6/90 jacks or better", {"Straight Flush": 90, "Straight": 4}),
        ("8/5/35 job", {"Quads": 35, "Straight Flush": 50}),
        ("9/6/4700 job", {"Royal": 940}),
        ("17/11/5 deuces", {"Wild Royal": 25, "5K": 17, "SF": 11, "4K": 5}),
        ("800/400/200/20/160/50/20/8/4/3/2/1/1 dbdw", {"Wild Royal": 20, "Five Aces": 160, "Five 3s-5s": 50, "SF": 8}),
        ("800/50/160/400/80/160/50/7/5/4/3/1/1 ddb", {"4A": 160, "4A+k": 400, "4(2-4)": 80, "4(2-4)+k": 160}),
    ],
)
def test_shorthand_puts_numbers_on_their_lines(text, pays):
    assert {hand: load_paytable(text).line(hand).pays[-1] for hand in pays} == pays


def test_a_royal_of_250_is_kept_and_questioned(caplog):
    assert load_paytable("250/50/25/9/6/4/3/2/1 job").pays()[0] == 250
    assert "at five coins it usually pays 800" in caplog.text


def test_changed_pays_show_in_the_name_and_not_in_the_id(caplog):
    paytable = load_paytable(JACKS, add_pay={"Four 3s": 50}, pay="FH=8", meter={"Royal": 3000})
    assert paytable.id == JACKS
    assert paytable.name == "9/6 Jacks or Better (Four 3s 50, Full House 8, Royal Flush meter 3000)"
    assert "below the 4000" in caplog.text
    assert float(analyze(JACKS, add_pay="Four 3s=50").rtp) == pytest.approx(0.9998326832, abs=1e-10)
    assert "only at the largest bet" in analyze(JACKS, coins=1, meter={"Royal": 5000}).notices[0]
    for options, remedy in (({"pay": "Four 3s=50"}, "add_pay="), ({"add_pay": "Flush=5"}, "`pay`")):
        with pytest.raises(InputError, match=remedy):
            load_paytable(JACKS, **options)


@pytest.mark.parametrize(
    ("text", "message"),
    [("800/50/25/9/6/4/3/2/1 ddb", "far from"), ("9/6/30 ddb", "which line"), ("15/9 deuces", "could be"),
     ("9/6", "`game`"), ("25-15-9 dw", "more of its pays"), ("9/6 dw", "3 or more"), ("NSUD 25-15-9", "other pays"),
     ("full pay", "game's name"), ("ddb", "many paytables"), ("jacks-or-beter/9-6", "Did you mean"),
     ("4000/50/25/9/6/4/3/2/1 job", "800 down to 1"), ("9/6 job sequential royal", "9-6-sequential")],
)  # fmt: skip
def test_unclear_shorthand_is_refused(text, message):
    with pytest.raises(InputError, match=message):
        load_paytable(text)
