"""Reading a paytable accounts for everything: each name and number is used, refused, or named as passed over."""

import json
import re
from fractions import Fraction

import pytest

from pipeline import InputError, analyze, load_paytable, read_paytables
from pipeline.read.games import WORDS
from pipeline.read.titles import find_mention
from tests.support import JACKS, JACKS_PAYS, write_paytable
from tests.test_tables import EIGHT_FIVE, NINE_SIX, lines, read

LOW_ROYAL = JACKS_PAYS | {"Royal Flush": 250}
SIX_COINS = "Hand,6 coins\n" + lines("{},{}", [5 * pay for pay in NINE_SIX])


@pytest.mark.parametrize("name", WORDS["machines"])
def test_a_machines_name_counts_wherever_it_stands(name):
    mention, table = find_mention(name), lines("{} {}")
    assert mention.title == name or mention.feature
    for content, file in [
        (f"{name}\n{table}", ""),
        (f"{name},Pays\n" + lines("{},{}"), ""),
        (f"Hand,{name}\n" + lines("{},{}"), ""),
        (table + name, ""),
        (json.dumps({name: JACKS_PAYS}), ""),
        (json.dumps({"machine": name, "pays": JACKS_PAYS}), ""),
        (json.dumps({"type": name, **JACKS_PAYS}), ""),
        (table, f"{name.lower().replace(' ', '-')}-9-6.txt"),
        (table, f"{name.lower().replace(' ', '')}.txt"),
    ]:
        with pytest.raises(InputError, match=re.escape(f"names {mention.title},")):
            read_paytables(content, file)
        assert read_paytables(content, file, feature="none").paytables[0].pays() == NINE_SIX
    for shorthand in (f"{name} 9/6 DDB", f"9/6 ddb {name}".upper()):
        try:
            played = load_paytable(shorthand).feature.name
        except InputError as error:
            assert mention.title in str(error)  # noqa: PT017 - either outcome is right.
        else:
            assert played == mention.feature


@pytest.mark.parametrize(
    ("title", "feature"),
    [
        ("Hot Roll with Quick Quads", "hot-roll"),
        ("Super Draw 6", "super-draw"),
        ("Super Hot Roll", "hot-roll"),
        ("Super Times Pay 9/6 Wheel Poker", "wheel-poker"),
    ],
)
def test_a_shorter_name_does_not_stand_in_for_a_longer(title, feature):
    for source in (f"{title}\n" + lines("{} {}"), f"{title} 9/6 job"):
        with pytest.raises(InputError, match="not solved here"):
            load_paytable(source, feature=feature)
    with pytest.raises(InputError, match="take that name out"):
        load_paytable(write_paytable("a.toml", f'name = "{title}"\nfeature = "{feature}"'))


def test_names_that_are_one_machine_or_none(caplog):
    assert find_mention("Ultimate X 9/6 DDB Bonus Streak").feature == "bonus-streak"
    assert find_mention("Super Times Pay (STP)").feature == "super-times-pay"
    assert read("House Rules\n" + lines("{} {}"))[0].pays() == NINE_SIX
    assert load_paytable("Super Draw 11/6 job").id == "super-draw/jacks-or-better/11-6"
    assert load_paytable("Wheel Poker\n" + lines("{} {}"), feature="hot-roll").feature.name == "hot-roll"
    assert "played with hot-roll instead" in caplog.text


@pytest.mark.parametrize(
    "numbers", ["400/200/25/16/10/4/4/3", "800/400/200/25/16/10/4/4/3/2", "1-2-3-4-4-10-16-25-200-400-800"]
)
def test_400_beside_four_deuces_is_for_their_ace(numbers):
    assert load_paytable(f"{numbers} dw").pay_of == load_paytable("nsud", add_pay="4D+A=400").pay_of


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("dw 400/200/25/16/10/4/4/3/2/1", "royal's pay, or that of four deuces with an ace"),
        ("10 9/6 job", "10 stands apart"),
        ("Deuces Wild", "pays are missing"),
        ("Joker Poker Progressive", "pays are missing"),
        ("Hot Roll Bonus Poker", "pays are missing"),
        ("8/5 job progressive $1200", "`meter`"),
    ],
)
def test_shorthand_with_two_meanings_or_none(text, message):
    with pytest.raises(InputError, match=message):
        load_paytable(text)


@pytest.mark.parametrize("text", ["9/6 JoB Progressive", "Prog. 9/6 Jacks", "$1 9/6 job w/ progressive royal"])
def test_a_progressive_is_at_its_reset(text):
    paytable = load_paytable(text)
    assert (paytable.id, paytable.pays()) == (JACKS, NINE_SIX)
    assert "at its reset unless a meter is given" in paytable.assumes(5)[0]


@pytest.mark.parametrize("table", ["pays", "paytable"])
def test_keys_beside_the_pays(table, caplog):
    def pays(**keys):
        (found,) = read(json.dumps({table: LOW_ROYAL, **keys}))
        return found.pays()

    assert pays(max_bet_royal=4000) == pays(royalFlushMaxBet=800) == pays(at_5_coins={"royal": 4000}) == NINE_SIX
    assert pays(max_bet_royal=4000.0) == pays(max_bet_royal="4,000") == NINE_SIX
    assert pays(by_each_bet={"Royal Flush": [250, 500, 750, 1000, 4000]}) == NINE_SIX
    assert pays(overrides=[{"hand": "Royal Flush", "coins": 5, "pay": 4000.0}]) == NINE_SIX
    for keys in ({"jackpot": 4000}, {"max_bet_bonus": 4000}, {"extras": {"Four Aces": 80}}, {"tip": "4000 at max bet"}):
        with pytest.raises(InputError, match="gives a pay that the table lacks"):
            pays(**keys)
    assert pays(stakes=[1, 5, 25, 50, 100])[0] == 250
    assert pays(max_bet=100, odds={"Royal Flush": 40391}, about="Jacks or Better, 99.54")[0] == 250
    assert "passed over the key 'max_bet', the key 'odds', the key 'about'." in caplog.text


@pytest.mark.parametrize(
    "text",
    [
        "Hand,Pay,Max bet\n" + lines("{},{},").replace("800,", "250,4000"),
        "Hand,1 coin,5 coins\n" + lines("{},{},-").replace("800,-", "250,4000"),
        lines("{},{}").replace("800", "250,4000 at max bet"),
        json.dumps({"paytable": JACKS_PAYS | {"Royal Flush": [250, 500, 750, 1000, 4000]}}),
        *(
            json.dumps([{"hand": hand, "pay": pay} | (more if pay == 250 else {}) for hand, pay in LOW_ROYAL.items()])
            for more in ({"max_bet_pay": 4000}, {"note": "4000 at max bet"})
        ),
    ],
    ids=range(6),
)
def test_a_five_coin_pay_that_only_the_royal_has(text):
    (found,) = read(text)
    assert (found.pays(1)[0], found.pays(5)) == (250, NINE_SIX)


@pytest.mark.parametrize(
    ("row", "percent"), [("Total,100%,99.54%", None), ("Hit frequency,45.45%", None), ("Payback,99.54%", "99.54")]
)
def test_only_a_row_of_returns_is_the_published_return(row, percent, caplog):
    (found,) = read("Hand,Pays,Count\n" + lines("{},{},{}") + row)
    assert (found.published and found.published.percent) == percent
    assert "the column 'Count'" in caplog.text
    assert ("passed over line 11" in caplog.text) == (not percent)


@pytest.mark.parametrize(
    "heading", ["3.1 Awards", "## 7.2.1 Pay table", "Table 1", "Section 12: Wins", "§ 14", "2.4 Jacks or Better"]
)
@pytest.mark.parametrize("row", ["{} {}", "{},{}"])
def test_a_headings_number_is_neither_a_pay_nor_a_bet(heading, row):
    (found,) = read(f"{heading}\n" + lines(row))
    assert (found.coins, found.pays()) == ((5,), NINE_SIX)


@pytest.mark.parametrize("row", ["{} {}", "{},{}"])
def test_tens_or_better_in_figures(row):
    assert read(lines(row).replace("Jacks or Better", "10+"))[0].line("Tens or Better").pays == (1,)


@pytest.mark.parametrize("gap", [" ", "     ", "\t", " | ", ", "])
def test_tables_side_by_side_in_plain_text(gap):
    assert [found.pays() for found in read(lines("{0} {1}" + gap + "{0} {2}"))] == [NINE_SIX, EIGHT_FIVE]


def test_pays_for_six_coins():
    assert float(analyze(SIX_COINS).rtp) == pytest.approx(float(analyze(JACKS).rtp * Fraction(5, 6)))
    assert "None are known for a smaller bet" in analyze(SIX_COINS, coins=5).assumes[0]
    assert load_paytable(SIX_COINS, feature="super-draw").pays() == NINE_SIX
    for feature in ("none", "hot-roll"):
        with pytest.raises(InputError, match="pays for 6 coins"):
            load_paytable(SIX_COINS, feature=feature)
    with pytest.raises(InputError, match="Keep only its column"):
        read("Hand,5 coins,6 coins\n" + lines("{0},{1},{1}", [5 * pay for pay in NINE_SIX]))


def test_a_features_own_line_is_refused_as_one():
    with pytest.raises(InputError, match=r"is a line of Quick Quads.*feature='quick-quads'"):
        read(lines("{},{}") + "Quick Quads 2-4,60")


def test_what_is_assumed_of_wild_royals_holds_once_they_have_a_line():
    table = "Five of a Kind 200\n" + lines("{} {}").replace("Jacks", "Kings")
    assert "straight flush" not in " ".join(analyze(table, jokers=1, add_pay="Wild Royal=100").assumes)
