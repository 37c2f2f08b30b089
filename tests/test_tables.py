"""Paytables as people paste and save them."""

import csv
import datetime
import html
import io
import json
import random
import re
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import pipeline
from pipeline import InputError, load_paytable
from pipeline.cards.deck import Deck
from pipeline.paytable.amounts import format_number
from pipeline.read.formats import read_paytables
from pipeline.read.games import Hints
from tests.support import JACKS, JACKS_PAYS, call, call_json, ordinary_catalogue
from tests.test_grammar import SPELLINGS, TERSE_SPELLINGS

CATALOGUE = ordinary_catalogue()
NINE_SIX = tuple(JACKS_PAYS.values())
EIGHT_FIVE = (800, 50, 25, 8, 5, 4, 3, 2, 1)


def read(content, **hints):
    return read_paytables(content.encode() if isinstance(content, str) else content, "pasted", "t", Hints(**hints))


def lines(template, pays=NINE_SIX):
    return "".join(
        template.format(hand, pay, other) + "\n" for hand, pay, other in zip(JACKS_PAYS, pays, EIGHT_FIVE, strict=True)
    )


def delimited(delimiter):
    def write(rows):
        text = io.StringIO()
        csv.writer(text, delimiter=delimiter).writerows(rows)
        return text.getvalue()

    return write


def workbook(*sheets):
    book, content = openpyxl.Workbook(), io.BytesIO()
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append([float(cell) if re.fullmatch(r"\d+(\.\d\d?)?", str(cell)) else cell for cell in row])
    book.save(content)
    return content.getvalue()


WRITERS = {
    "csv": delimited(","),
    "tsv": delimited("\t"),
    "semicolons": delimited(";"),
    "markdown": lambda rows: "\n".join(
        f"| {' | '.join(row)} |" if len(row) > 1 else f"# {''.join(row)}" for row in rows
    ),
    "aligned": lambda rows: "\n".join("".join(f"{cell:<12}  " for cell in row) for row in rows),
    "spaces": lambda rows: "\n".join(" ".join(row) for row in rows),
    "dots": lambda rows: "\n".join("......".join(row) for row in rows),
    "cell a line": lambda rows: "\n".join(cell for row in rows for cell in row),
    "json": json.dumps,
    "fenced": lambda rows: f"Here it is\n```csv\n{delimited(',')(rows)}```\n",
    "html": lambda rows: f"<table>{''.join('<tr>' + ''.join(f'<td>{html.escape(c)}' for c in row) for row in rows)}",
    "xlsx": workbook,
}


def fits_deck(name, deck):
    needs = {"joker": deck.jokers, "deuces": deck.wild_ranks, "2's": deck.wild_ranks, "wilds": deck.wild_count}
    if re.search(r"(?i)(four|4) wild", name):
        return deck.wild_count == 4
    return "royal" not in name.lower() or all(has for word, has in needs.items() if word in name.lower())


def with_random_pays(paytable, rng):
    """The lines that only return the stake keep their pay, as that is what shows the bet."""

    def changed(line):
        factor = rng.choice([1, 1, 2, 3]) if 3 <= line.pays[-1] <= 800 else 1
        return replace(line, pays=tuple(pay * factor for pay in line.pays))

    return replace(paytable, lines=tuple(map(changed, paytable.lines)))


def as_people_have_it(paytable, rng):
    """Returns the file, and the bets that it describes."""
    bets = rng.choice([paytable.coins, paytable.coins[-1:]])
    per_coin = len(bets) == 1 and rng.random() < 0.5
    marks = rng.choice([{}, {",": ""}, {",": ".", ".": ","}])
    unit = rng.choice(["{}", "{}", "x{}", "{}:1", "{}-for-1"] if per_coin else ["{}", "{}", "{} coins"])
    spellings, rows = rng.choice([SPELLINGS, TERSE_SPELLINGS]), []
    for line in paytable.lines:
        names = spellings.get(line.pattern.hand_id, line.pattern.name).split("|")
        name = rng.choice([name for name in names if fits_deck(name, paytable.deck)])
        pays = [line.pays[paytable.coins.index(bet)] * (1 if per_coin else bet) for bet in bets]
        numbers = [format_number(pay, ",").translate(str.maketrans(marks)) for pay in pays]
        rows.append([name, *map(unit.format, numbers)])
    rows = rng.choice([rows, rows[::-1], rng.sample(rows, len(rows))])
    heading = rng.choice(["{} coins", "Coin {}", "Bet {}"])
    header = [rng.choice(["Hand", "Card Combinations"]), *(["Pays"] if per_coin else map(heading.format, bets))]
    rows = [[paytable.name.partition(" (")[0]], *rng.choice([[], [[]]]), *rng.choice([[], [header]]), *rows]
    rows += rng.choice(
        [[], [[rng.choice(["Nothing", "Non-winner"]), *["0"] * len(bets)]], [[], ["Total", *["9"] * len(bets)]]]
    )
    content = rng.choice(list(WRITERS.values()))(rows)
    if isinstance(content, str):
        content = content.encode(rng.choice(["utf-8", "utf-8-sig", "utf-16", "cp1252"]))
    return content, bets


@settings(max_examples=200)
@given(st.integers())
def test_any_form_reads_back_equal(seed):
    rng = random.Random(seed)
    paytable = with_random_pays(rng.choice(CATALOGUE), rng)
    content, bets = as_people_have_it(paytable, rng)
    (found,) = read(content)
    assert (found.game_id, found.game, found.coins) == (paytable.game_id, paytable.game, bets)
    assert [found.pays(bet) for bet in bets] == [paytable.pays(bet) for bet in bets]


DECORATIONS = ["{}.", "{}!", "{} *", "{} (new)", "* {}", "{} - best odds", "[{}]", "{}?", "Wow: {}", "{} for members"]


def with_one_row_changed(rng):
    """Returns a file, and the pays of the hands that are in it."""
    paytable = with_random_pays(rng.choice([each for each in CATALOGUE if not each.game.has_places]), rng)
    bets = rng.choice([paytable.coins, paytable.coins[-1:]])
    lines = sorted(paytable.lines, key=lambda line: line.pays[-1], reverse=rng.random() < 0.7)
    rows = [[ln.pattern.name, *(format_number(ln.pays[paytable.coins.index(b)] * b) for b in bets)] for ln in lines]
    place = rng.choice([0, -1, rng.randrange(len(rows))])
    row, change = rows[place], rng.choice(["delete", "misspell", "rename", "decorate", "decorate"])
    if change == "delete":
        del rows[place], lines[place]
    elif change == "misspell":
        letter = rng.choice([found.start() for found in re.finditer("(?<=[A-Za-z]{2})[a-z](?=[a-z])", row[0])])
        row[0] = row[0][:letter] + rng.choice(["", "q", "zz"]) + row[0][letter + 1 :]
    elif change == "rename":
        row[0] = rng.choice(["Jackpot", "Top prize", "Kninglich", "???"])
    for _ in range(rng.choice([0, 1]) + (change == "decorate")):
        cell = rng.choice([0, -1])
        row[cell] = rng.choice(DECORATIONS).format(row[cell])
    header = rng.choice([[], [["Hand", *(f"{bet} coins" for bet in bets)]]])
    content = rng.choice(list(WRITERS.values()))([[paytable.name.partition(" (")[0]], *header, *rows])
    return content, {line.pattern: line.pays[-1] for line in lines}


@settings(max_examples=300)
@given(st.integers())
def test_a_table_with_one_row_changed_is_read_whole_or_refused(seed):
    content, pays = with_one_row_changed(random.Random(seed))
    with suppress(InputError):
        assert [{line.pattern: line.pays[-1] for line in found.lines} for found in read(content)] == [pays]


@settings(max_examples=200)
@given(st.integers())
def test_damaged_files_never_crash_the_reader(seed):
    rng = random.Random(seed)
    content = bytearray(as_people_have_it(rng.choice(CATALOGUE), rng)[0])
    for _ in range(rng.randint(1, 6)):
        start = rng.randrange(len(content) + 1)
        content[start : start + rng.choice([0, 1, 5, 40])] = bytes(
            rng.choices(b'\n\n,;|"\t -.%019[]{}a\xff', k=rng.randint(0, 3))
        )
    with suppress(InputError):
        assert all(found.lines for found in read(bytes(content)))


def test_without_a_title_the_hands_give_the_deck_or_a_refusal():
    for paytable in {paytable.game: paytable for paytable in CATALOGUE}.values():
        text = "".join(f"{ln.pattern.name}\t{format_number(ln.pays[-1])}\n" for ln in paytable.lines)
        if paytable.game_id in ("double-joker", "one-eyed-jacks", "joker-poker-two-pair"):
            with pytest.raises(InputError, match=r"cannot tell which cards are wild.*`game`"):
                read(text)
            assert read(text, game=paytable.game_id)[0].deck == paytable.deck
        else:
            assert read(text)[0].game == paytable.game


@pytest.mark.parametrize(
    "text",
    [
        "Hand,9/6,8/5\n" + lines("{},{},{}"),
        lines("{} {} {}"),
        lines("{0},{1},,{0},{2}"),
        lines("{},{}") + lines("{0},{2}"),
        "Jacks or Better\n" + lines("{}: {}") + "\nJacks or Better\n" + lines("{0}: {2}"),
        "Jacks or Better\nHand\n99.54%\n97.30%\n" + lines("{}\n{}\n{}"),
        "Table,Hand,Pay\n" + lines("first,{},{}") + lines("second,{0},{2}"),
        f"Name,{','.join(JACKS_PAYS)}\nfull,{','.join(map(str, NINE_SIX))}\nshort,{','.join(map(str, EIGHT_FIVE))}",
        json.dumps([{"name": "a", "pays": JACKS_PAYS}, {"pays": dict(zip(JACKS_PAYS, EIGHT_FIVE, strict=True))}]),
        json.dumps(
            {"a": JACKS_PAYS, "b": [{"hand": h, "pay": p} for h, p in zip(JACKS_PAYS, EIGHT_FIVE, strict=True)]}
        ),
        workbook(JACKS_PAYS.items(), [["notes"]], zip(JACKS_PAYS, EIGHT_FIVE, strict=True)),
    ],
    ids=range(11),
)
def test_several_paytables_in_one_file(text):
    assert [(found.id, found.pays()) for found in read(text)] == [("t", NINE_SIX), ("t#2", EIGHT_FIVE)]


@pytest.mark.parametrize(
    "text",
    [
        "Hand,Payoff,Combinations,Probability,Return\n" + lines("{},{},4800,0.02,0.3") + "Total,,1,1,0.995439",
        lines("{1} {0}"),
        lines("{1},{0}"),
        lines("{} - {} for 1"),
        lines("{};{},00"),
        "".join(f"{n},{hand},{pay}\n" for n, (hand, pay) in enumerate(JACKS_PAYS.items(), 1)),
        "Royal 800|Flush 6\nStraight Flush 50|Straight 4\nQuads 25|Trips 3\nFull House 9|Two Pair 2\n".replace(" ", ",")
        .replace("|", ",,").replace("Straight,Flush", "Straight Flush").replace("l,H", "l H").replace("Two,", "Two ")
        + ",,,Jacks or Better,1",
    ],
    ids=range(7),
)  # fmt: skip
def test_other_layouts(text):
    assert [found.pays() for found in read(text)] == [NINE_SIX]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (lines("{},{}").replace("Full House", "Full Huose"), "line 4: unknown hand 'Full Huose'. Did you mean"),
        (lines("{},{}").replace("Royal Flush", "Jackpot"), "line 1: unknown hand 'Jackpot'"),
        (lines("{},{}") + "Quads,30", "lines 3 and 10 give different pays for Four of a Kind"),
        (lines("{},{}").replace("Flush,6", "Flush,"), "line 5: Flush has no pay"),
        (lines("{}\n{}").replace("Flush\n6", "Flush"), "line 9: Flush has no pay"),
        ("Jacks or Better,\n" + lines("{},{}").replace("Jacks or Better,1", ""), "line 1: Jacks or Better has no pay"),
        (lines("{} {}") + "Four Aces with 2, 3 or 4", "line 10"),
        (lines("{},{}").replace(",6", ",six"), "line 5: the pay for Flush is 'six'"),
        (lines("{},{}").replace("800", "4,000"), "line 1 has more numbers than most lines"),
        (lines("{};{}").replace(";2\n", ";1.250\n"), "decimal_mark"),
        (lines("{},${}"), "is money"),
        (lines("{},{}", [3 * pay for pay in NINE_SIX]), "pays_for=5"),
        ("Hand,5 coins\n" + lines("{},{}"), "pays_for=5"),
        ("Sevens Wild\n" + lines("{},{}"), "cannot tell which cards are wild"),
        ("Deuces Wild\n" + lines("{},{}"), "names Deuces Wild, but the hands do not fit it"),
        ("Dear diary,\nnothing happened.", "no paytable found"),
        ('{"Flush": 6, "Flush": 5}', "given twice"),
        ("", "no paytable found"),
        ("x\n" * 30_000, "too large"),
        (b"PK\x03\x04 cut short", "not a readable .xlsx workbook"),
        (bytes(range(256)), "not text"),
    ],
    ids=range(21),
)
def test_unclear_tables_are_refused(text, message):
    with pytest.raises(InputError, match=re.escape(message)):
        read(text)


WILD_LINES = "Royal 800\nFour wilds 200\nWild Royal 25\n5K 15\nSF 9\n4K 5\nFH 3\nFlush 2\nStraight 2\n3K 1\n"
FIVE_COLUMNS = "".join(f"{hand} {n} {2 * n} {3 * n} {4 * n} {5 * n}\n" for hand, n in JACKS_PAYS.items())
TOML = "[pays]\n" + lines('"{}" = {}')


@pytest.mark.parametrize(
    "text",
    [
        *map(lines, ["{} {}:1", "{} x{}", "{}: {}-for-1", "{} pays {} to 1", "{} - {} coins", "{} ({})", "{}-{}"]),
        *map(lines, ["{} {} per coin", "{} {}x bet", '"{}": {},', "{} pays {}."]),
        *map(lines, ["{} -{}", "{}{}x", "{} pays {}x!", "✅ {} {}", "{} [{}]", "A {} pays out {} coins."]),
        *map(lines, ["{}: as usual. Payout {}", "{} (the usual), {}", "{},{} (each)"]),
        *(lines("{} {}").replace("\n", gap) for gap in ("; ", ", ", " | ", " ", " • ", ". ")),
        "Jacks or Better: " + lines("{} – {} : 1").replace("\n", "; "),
        lines("{},{}").replace("\n", ","),
        "Hand Pays Permutations Probability\n" + lines("{} {} 59,546,985,120 0.000025"),
        lines("{} {}").replace("800", "800.000000001") + "So a full house is 45 at five coins.",
        json.dumps({"version": 2, "pay_table": JACKS_PAYS | {"note": "mine", "max_bet": 5}, "multipliers": JACKS_PAYS}),
        json.dumps({hand: {"label": hand, "about": "a hand", "payout": pay} for hand, pay in JACKS_PAYS.items()}),
        lines("{} {}") + "CREDITS 100\nBet 1 to 5 coins",
        "Jacks or Better (no wild cards)\n" + lines("{} {}"),
        "Name, RF, SF, 4K, FH, FL, ST, 3K, 2P, JB\n" + "".join(f"{n}, {str(NINE_SIX)[1:-1]}\n" for n in ("A", "Total")),
        re.sub('"(.*)"', "“\\1”\u200b", TOML),
        "<table><tr style='DISPLAY:NONE'><td>Four Aces<td>80" + lines("<tr><td>{}<td>{}"),
        lines("{} {}") + "Low pair 0\nRoyal flush odds are 1 in 40,391\nCopyright 2024",
        "Card Combinations Coin 1 Coin 2 Coin 3 Coin 4 Coin 5\n" + FIVE_COLUMNS,
        "Mano 1 2 3 4 5\n" + FIVE_COLUMNS,
        "Jacks or Better 1 2 3 4 5\n" + FIVE_COLUMNS,
        "Name RF SF 4K FH FL ST 3K 2P JoB\nBar top 800 50 25 9 6 4 3 2 1",
        f"Try this:\n```toml\n{TOML}```\nGood luck.",
        TOML.replace(" ", "\u00a0"),
        json.dumps([{"name": hand.title().replace(" ", ""), "payout": pay} for hand, pay in JACKS_PAYS.items()]),
        "<table><tr><th rowspan=2>Hand<th>Coins<tr><th>1" + lines("<tr><td><b>{}</b><td>{}<sup>1</sup>&nbsp;")
        + "<tr hidden><td>Four Aces<td>80</table>",
        "<ul>" + lines("<li>{}: <b>{}</b></li>"),
    ],
    ids=lambda text: text[:20],
)  # fmt: skip
def test_ordinary_ways_to_write_a_table(text):
    assert [found.pays() for found in read(text)] == [NINE_SIX]


@pytest.mark.parametrize(
    "royal",
    [
        "250 coins (800 at 5)",
        "250 (4,000 with max bet)",
        "250/800",
        "250 (max bet: 800)",
        "250 (rises to 800 a coin when five are bet)",
        "250, or 4,000 for five coins",
    ],
)
def test_a_royal_with_its_five_coin_pay_beside_it(royal):
    (found,) = read(lines("{} {}").replace("800", royal))
    assert (found.pays(4), found.pays(5)) == ((250, *NINE_SIX[1:]), NINE_SIX)


@pytest.mark.parametrize("bets", [["1-4 coins", "5 coins"], ["Normal", "Max bet"], list("12345")])
def test_columns_of_pays_per_coin_are_one_paytable(bets):
    rows = lines("{0}" + ",{1}" * len(bets)).replace("800", "250", len(bets) - 1)
    (found,) = read(f"Hand,{','.join(bets)}\n{rows}")
    assert (found.pays(1), found.pays(5)) == ((250, *NINE_SIX[1:]), NINE_SIX)


def test_games_that_share_a_table_leave_each_others_lines_blank():
    text = "Game,RF,4D,WRF,5K,SF,4K,FH,FL,ST,3K,2P,JoB\nJacks or Better,800,,,,50,25,9,6,4,3,2,1\n"
    text += "Deuces Wild,800,200,25,15,9,5,3,2,2,1,0,0"
    assert [found.pays() for found in read(text)] == [NINE_SIX, load_paytable("fpdw").pays()]
    with pytest.raises(InputError, match="Flush has no pay"):
        read(text.replace(",6,", ",,"))


@pytest.mark.parametrize(
    ("title", "wild", "jokers"),
    [("Sevens and Joker Wild", "7", 1), ("Wild 7s", "7", 0), ("Deuces Wild + 2 Jokers", "2", 2), ("Jacks Wild", "J", 0),
     ("9/5 Joker Poker", "", 1), ("Joker Wild Kings or Better", "", 1), ("One-Eyed Jacks Wild", ["Js", "Jh"], 0)],
)  # fmt: skip
def test_a_titles_wild_cards_count(title, wild, jokers):
    (found,) = read(f"{title}\n" + WILD_LINES.replace("Four wilds 200\n", ""))
    assert found.deck == Deck.from_names(wild, jokers)


def test_a_plain_royal_beside_a_natural_one_is_wild():
    text = "Deuces Wild\n" + WILD_LINES.replace("Royal 800", "Natural Royal 800").replace("Wild Royal", "Royal Flush")
    assert read(text)[0].pays() == load_paytable("fpdw").pays()


def test_four_wilds_are_the_decks_own():
    for text in (f"Sevens Wild\n{WILD_LINES}\n{WILD_LINES}", WILD_LINES + "All sevens are wild"):
        assert read(text)[-1].line("Four 7s").pays == (200,)


def test_a_workbook_is_read_as_excel_shows_it():
    book, content = openpyxl.Workbook(), io.BytesIO()
    sheet = book.active
    for row in [["Hand", "Old", datetime.date(2024, 9, 6)], ["Return", None, 99.54], ["Four Aces", 80, 80]]:
        sheet.append(row)
    for row in zip(JACKS_PAYS, EIGHT_FIVE, NINE_SIX, strict=True):
        sheet.append(row)
    sheet.append(["Four 2s-4s", None, 40])
    sheet["A13"].font = sheet["C13"].font = openpyxl.styles.Font(strike=True)
    sheet.row_dimensions[3].hidden = sheet.column_dimensions["B"].hidden = True
    sheet["C2"].number_format = '0.00"%"'
    book.save(content)
    (found,) = read(content.getvalue())
    assert (found.name, found.pays(), found.published.percent) == ("9/6", NINE_SIX, "99.54")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (lines("{} {}").replace("Royal Flush 800", "Royal 800 (if dealt)"), "line 1: unknown hand"),
        (lines("{} {}").replace("Better", "Beter"), "line 9: unknown hand"),
        (lines("{} {}").replace("Better 1", "Better even money"), "line 9: unknown hand"),
        ("High Pair 1 2 3 4 5\n" + "".join(FIVE_COLUMNS.splitlines(True)[-2::-1]), "line 1: unknown hand"),
        (lines("{} {}").replace("800", "250") + "* 4000 with max coins", "line 10: '4000 with max coins' has a number"),
        (lines("{} {}").replace("800", "250") + "\nNB\n4000 with max coins", "gives a pay that the table lacks"),
        (FIVE_COLUMNS + "Mystery 0 0 0 0 8000", "line 10: unknown hand 'Mystery'"),
        (lines("{} {}").replace("Kind 25", "Kind 25 (of aces, that is)"), "line 3"),
        (re.sub(r" (?=\d)", ",", FIVE_COLUMNS).replace("Royal Flush", ""), "line 1"),
        (lines("{} {}").replace("Kind 25", "Kind (except aces) 25"), "line 3"),
        (lines("{},{}").replace("House,9", "House,9,was 10 in May"), "line 4"),
        (lines("{} {}") + "Mystery prize: 500 for members", "line 10"),
        (lines("{} {}").replace("\n", "; ").replace("Full", "Fool"), "unknown hand 'Fool House'"),
        ("9/6 Jacks or Better\n" + lines("{} {}").replace("Jacks or Better", "Pair"), "seldom pays every pair"),
        ("Red Sevens Wild\n" + WILD_LINES, "cannot tell which cards are wild"),
        ("Deuces and Joker\n" + WILD_LINES, "Name the rank"),
        ("Deuces through Fours Wild\n" + WILD_LINES, "cannot tell which cards are wild"),
        ("Jacks or Better, 53 cards\n" + lines("{} {}"), "the hands do not fit it"),
        ("Jacks or Better, 2-5 removed\n" + lines("{} {}"), "speaks of a short deck"),
        ("Sequential Royal Jacks or Better\n" + lines("{} {}"), "no line pays for that"),
        ("<p>Ultimate X</p><table>" + lines("<tr><td>{}<td>{}"), "names Ultimate X"),
        (f"# Short deck\n```toml\n{TOML}```", "speaks of a short deck"),
        (json.dumps({"hasJoker": True, "paytable": JACKS_PAYS}), "the hands do not fit it"),
        (json.dumps({"deck": 36, "pays": JACKS_PAYS}), "unknown key 'deck'"),
        (lines("{} {}").replace("800", "4000"), "4000 is usually paid for five coins"),
        (lines("{} {} to 1", [pay - 1 for pay in NINE_SIX]), "leaves out the stake"),
        (lines("{} {}").replace("Jacks or Better", "One Pair"), "seldom pays every pair"),
        (TOML + "a." * 100_000 + "a = 1", "the limit of 10 parts"),
        (TOML + "".join(f"hand{n}x = 1\n" for n in range(10_000)), "10,009 lines, and the limit is 60"),
        (lines("{},{}") + "".join(f"hand{n}x,1\n" for n in range(10_000)), "at most 60 lines"),
    ],
    ids=lambda value: value[-20:],
)
def test_what_could_be_misread_or_take_long_is_refused(text, message):
    with pytest.raises(InputError, match=re.escape(message)):
        read(text)


def test_reading_content_opens_no_file():
    Path("mine.csv").write_text(lines("{0},{2}"))
    assert pipeline.read_paytables(lines("{},{}").encode(), "mine.csv").paytables[0].pays() == NINE_SIX
    with pytest.raises(InputError, match="shorthand"):
        pipeline.read_paytables("mine.csv")


def test_options_settle_what_is_unclear():
    (tripled,) = read(lines("{},{}", [3 * pay for pay in NINE_SIX]), pays_for=3)
    assert (tripled.coins, tripled.pays()) == ((3,), NINE_SIX)
    assert read(lines("{};{}").replace(";2\n", ";1.250\n"), decimal_mark=".")[0].pays()[-2] == 1.25
    assert read(lines("{},{}"), wild=("7",), jokers=1)[0].deck.wild_count == 5


def test_inferences_are_said_and_a_split_card_line_is_moved(caplog):
    (found,) = read("Hand,99.54%\nFive of a Kind,1000\n" + lines("{},{}", [5 * pay for pay in NINE_SIX]))
    assert (found.pays(), found.offered.pays[0][1], found.published.percent) == (NINE_SIX, 200, "99.54")
    for notice in ("read as Jacks or Better", "coins paid for a 5-coin bet", "cannot occur without Split Card"):
        assert notice in caplog.text


def test_a_file_with_two_paytables_lists_the_choices():
    Path("two.csv").write_text("Hand,Bar,Lobby\n" + lines("{},{},{}"))
    with pytest.raises(InputError, match=r"two.csv#1  Bar\n  two.csv#2  Lobby"):
        load_paytable("two.csv")
    assert load_paytable("two.csv#2").pays() == EIGHT_FIVE


def test_a_file_above_the_limit_is_refused():
    Path("large.csv").write_bytes(b"x" * 1_000_001)
    with pytest.raises(InputError, match="larger than the limit"):
        load_paytable("large.csv")


def test_standard_input():
    assert call_json("analyze", "-", stdin=lines("{} {}"))["rtp"] == call_json("analyze", JACKS)["rtp"]


def test_import_stays_in_its_folder_and_overwrites_nothing_unasked():
    Path("in.json").write_text(json.dumps([{"id": "../../x", "pays": JACKS_PAYS}, {"id": "x", "pays": {"Flush": 5}}]))
    call("import", "in.json", "--to", "mine")
    assert sorted(map(str, Path().rglob("*.toml"))) == ["mine/x-2.toml", "mine/x.toml"]
    assert load_paytable("mine/x.toml") == load_paytable("in.json#1")
    Path("mine/x.toml").write_text("edited")
    with pytest.raises(InputError, match="--force"):
        call("import", "in.json", "--to", "mine")
    assert Path("mine/x.toml").read_text() == "edited"
    call("import", "in.json", "--to", "mine", "--force")
    assert load_paytable("mine/x.toml").pays() == NINE_SIX


def test_what_a_reader_takes_for_granted_goes_with_the_figure():
    assert "royal of 250" in pipeline.analyze(lines("{} {}").replace("800", "250")).assumes[0]
    assert "natural" in pipeline.analyze("Deuces Wild\n" + WILD_LINES.replace("Wild Royal 25\n", "")).assumes[0]
    listed = load_paytable("25c Triple Play 9/6 DDB")
    assert (listed.played.plays, listed.money.denomination) == (3, 0.25)


RULE = {"final": "Flush", "prize": 10}


@pytest.mark.parametrize(
    "keys",
    [{"rule": [RULE]}, {"Rules": [RULE]}, {"counter": {"a": [1, 2]}}, {"bets": 7}, {"multiplier": "add"},
     {"dreamCard": {"rate": "50%"}}, {"ultimate_x_multipliers": {"Flush": 2}}],
)  # fmt: skip
def test_a_mistyped_key_of_a_feature_is_not_passed_over_in_json(keys):
    with pytest.raises(InputError, match="unknown key"):
        read(json.dumps({"pays": JACKS_PAYS} | keys))


def test_rules_in_json_are_read_or_refused_but_a_description_is_not():
    assert read(json.dumps({"pays": JACKS_PAYS, "rules": [RULE]}))[0].feature
    assert not read(json.dumps({"pays": JACKS_PAYS, "rules": "Five-card draw", "mode": "demo"}))[0].feature
    assert not read(json.dumps({"pays": JACKS_PAYS, "bet": 1}))[0].feature
    with pytest.raises(InputError, match="'rules' is read only beside an object `pays`"):
        read(json.dumps({"paytable": JACKS_PAYS, "rules": [RULE]}))
