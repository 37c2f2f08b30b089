"""A log of real hands: a table with a deal and its hold in each row (docs/review.md).

Logs say in many ways that the kings of Kh 4s Kd 9c 2h were held: "Kh Kd", "H-H--", "10100", "1,3", or a column for each
of the five places. All but the cards themselves become the mask "10100". Some can be told only from a whole column:
"1,3" may count places from 0 or from 1.
"""

import re
from contextlib import suppress
from functools import partial
from itertools import chain, islice
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from pipeline import notices
from pipeline.cards.notation import HAND_SIZE, parse_cards
from pipeline.errors import InputError
from pipeline.read.cells.arrow import as_columns
from pipeline.read.cells.headed import MAX_TAGS, HeadedTable, filled, read_tables
from pipeline.read.cells.rows import Row
from pipeline.read.cells.sheets import read_sheets
from pipeline.read.titles import names_a_game

MAX_LOG_BYTES = 400_000_000
BET_COLUMNS = ("game", "coins", "plays", "denomination")

_PLACES = range(1, HAND_SIZE + 1)
_WHOSE = r"(?:(?:players?|users?|my|your|actual|chosen|cards?)(?: s)? ?)*"
_HEADINGS = {
    "deal": rf"{_WHOSE}(?:deal|dealt|initial|start(?:ing)?|original|opening|before|pre ?draw)(?: ?(?:cards|hand|deal))?"
    r"|hand (?:dealt|before)",
    "cards": rf"{_WHOSE}cards",
    "hand": rf"{_WHOSE}hand",
    "hold": rf"{_WHOSE}(?:hold(?:s|ing)?|held|kept|keeps?|saved|selected|mask)"
    r"(?: ?(?:cards|mask|pattern|flags|ind\w+|pos\w*))?",
    "choice": rf"{_WHOSE}(?:choice|decision|selection|played|action|move)",
    **{f"card {place}": rf"(?:(?:dealt? ?)?c(?:ard)?|dealt?) ?{place}" for place in _PLACES},
    **{f"hold {place}": rf"(?:h|hold|held|keep|kept)(?: ?card)? ?{place}" for place in _PLACES},
    "state": "state|counters",
    "rolled": "rolled|rolls?",
    "game": r"game(?: ?(?:name|type|title))?|pay ?table(?: ?(?:id|name))?|variant",
    "coins": r"(?:coins|credits) ?(?:bet|played|wagered|in)|coins?|(?:bet|num) ?(?:coins|credits)",
    "bet": r"(?:bet|wager|stake)(?: ?(?:size|amount))?",
    "plays": r"(?:number of |num ?)?plays",
    "denomination": r"denom(?:ination)?|coin (?:value|size)",
    "player": r"(?:player|patron|user)(?: ?(?:name|id))?",
}
_NOT_THE_CARDS = r"(?!.*\b(?:best|opt\w*|correct|ideal|final|ev|value|time|count|num\w*|no|id|type)\b)"
_LOOSE_HEADINGS = {
    "deal": rf"{_NOT_THE_CARDS}(?:.*(?:deal|initial|start|first|given|input|before).*|mano|main|mão|donne|blatt)",
    "hold": rf"{_NOT_THE_CARDS}.*(?:h[oe]ld|keep|kept|cho[is]|pick|select|ret[ei]n|gard|mant[ie]|halten|tenut).*",
}
_DEALS, _HOLDS = "deal|cards|hand|card 4", "hold|choice|hold 4"
_A_CARD = r"(?i)(?:^|\W)(?:[2-9qja][cdhs]|[cdhs][2-9qja])|[♣♦♥♠]"  # As no mask or word has it.
_NO_CARDS = r"(?i)[(\[]? ?(?:none|nothing|no cards|-*|–|—|(?:discard(?:ed)?|redraw|toss) all|hold none) ?[)\]]?"
_ALL_CARDS = r"(?i)(?:(?:hold|keep|held) )?all|(?:stand )?pat"
_MARK = re.compile(r"""true|false|yes|no|h[oe]ld|keep|discard|draw|[^\s,;/|()\[\]"']""")
_HELD = {"1", "h", "y", "t", "k", "true", "yes", "hold", "held", "keep"}
_BLANKS = {"-", "_", "."}
_DISCARDED = {*_BLANKS, "0", "d", "n", "f", "x", "false", "no", "discard", "draw"}  # But beside blanks, an x is held.


class HandLog(NamedTuple):
    """`rows` has `line`, `deal` and `hold`; and `state`, `rolled`, `player` and any of BET_COLUMNS that the file has.

    A hold is cards, or a mask such as "11000". An empty one discards all.
    """

    rows: pa.Table
    problems: dict[int, str]  # By line: why a row is not among them.


def read_log(content: bytes) -> HandLog:
    """Known headings are tried first, then any that hint at a deal and a hold, and last no header at all."""
    headed = (
        read_tables(content, _HEADINGS, [_DEALS, _HOLDS])
        or read_tables(content, _HEADINGS | _LOOSE_HEADINGS, [_DEALS, _HOLDS])
        or _without_header(content)
    )
    if len(headed) > 1:
        raise InputError("this has several tables of hands, whose lines cannot be told apart. Give each a file.")
    problems: dict[int, str] = {}
    if not (texts := as_columns(headed[0], partial(_fitted, headed[0]), problems)):
        raise InputError("there are no hands under the header.")
    columns = _by_meaning(texts)
    rows = pa.table(columns | {"hold": _plain_holds(columns["hold"])})
    return HandLog(rows.filter(pc.or_(pc.not_equal(rows["deal"], ""), pc.not_equal(columns["hold"], ""))), problems)


def _fitted(table: HeadedTable, row: Row) -> list[str]:
    """A row that stops before its hold may have been cut off, so it is not taken to discard all."""
    cells = _with_lists_whole(row.cells)
    if len(cells) <= max(column for role, column in table.columns.items() if role.startswith(("hold", "choice"))):
        raise InputError("this row has no cell for its hold. To discard all, leave one empty or write `none`.")
    return table.cells(Row(row.line, cells))


def _with_lists_whole(cells: list[str]) -> list[str]:
    """Programs print [1,0,1,0,0] without the quotes that CSV needs."""
    return re.sub(r"\[[^][]*\]", lambda listed: listed[0].replace("\0", ","), "\0".join(cells)).split("\0")


def _by_meaning(table: pa.Table) -> dict[str, pa.Array]:
    """Some headings have other uses: "Hand" and "Game" may number the rows, and "Bet" may be the same money in each."""
    found = {name: table[name].chunk(0) for name in table.column_names}
    for name in ("card", "hold"):
        if places := [found.pop(f"{name} {place}") for place in _PLACES if f"{name} {place}" in found]:
            marked = (pc.replace_substring_regex(column, "^$", "-") for column in places)
            found[f"{name} places"] = pc.replace_substring_regex(
                pc.binary_join_element_wise(*marked, " "), "^[- ]*$", ""
            )
    deals = [found.pop(name) for name in ("deal", "card places", "cards", "hand") if name in found]
    found["deal"] = next((column for column in deals if not _all_match(column, r"#?\d*")), deals[0])
    found["hold"], *_ = (found.pop(name) for name in ("hold", "hold places", "choice") if name in found)
    if "game" in found and _all_match(found["game"], r"#?\d*"):
        del found["game"]
    if (bets := found.pop("bet", None)) and (len(bets.unique()) > 1 or _all_match(bets, "[1-4]")):
        found.setdefault("coins", bets)
    return found


def _all_match(column: pa.Array, pattern: str) -> bool:
    return bool(pc.all(pc.match_substring_regex(column, f"^(?:{pattern})$")).as_py())


def _plain_holds(holds: pa.Array) -> pa.Array:
    is_other = pc.invert(pc.match_substring_regex(holds, _A_CARD))
    others = holds.filter(is_other).dictionary_encode()
    texts = others.dictionary.to_pylist()
    meanings = _numbers_as_masks(texts) | {text: mask for text in texts if (mask := _as_mask(text))}
    meanings |= {text: "" for text in texts if re.fullmatch(_NO_CARDS, text)}
    meanings |= {text: "1" * HAND_SIZE for text in texts if re.fullmatch(_ALL_CARDS, text)}
    plain = pa.array([meanings.get(text, text) for text in texts], pa.string())
    return pc.replace_with_mask(holds, is_other, plain.take(others.indices))


def _as_mask(text: str) -> str | None:
    """From HH---, 11000, [true, true, false, false, false] and the like."""
    marks = _MARK.findall(text.casefold())
    held = set(marks) & _HELD or ({"x"} if set(marks) & _BLANKS else set())
    discarded = set(marks) - held
    is_mask = len(marks) == HAND_SIZE and len(held) <= 1 and len(discarded) <= 1 and discarded <= _DISCARDED
    return "".join("1" if mark in held else "0" for mark in marks) if is_mask and set(marks) != {"x"} else None


def _numbers_as_masks(texts: list[str]) -> dict[str, str]:
    """What only a whole column shows: masks whose first zeros a spreadsheet dropped, or places from 0 or from 1."""
    numbers = [text for text in texts if text.isdecimal()]
    if any(len(text) == HAND_SIZE for text in numbers) and not set("".join(numbers)) - set("01"):
        return {text: text.zfill(HAND_SIZE) for text in numbers}
    places = {
        text: re.findall(r"\d", text) for text in texts if re.fullmatch(r"[(\[]?[0-5](?:[, ;]+[0-5])*[)\]]?", text)
    }
    places = {text: listed for text, listed in places.items() if len(set(listed)) == len(listed)}
    seen = set(chain(*places.values()))
    if ("0" in seen) == ("5" in seen) or max(map(len, places.values())) == 1 or set(numbers) - set(places):
        return {}
    names = "01234" if "0" in seen else "12345"
    return {text: "".join("1" if name in listed else "0" for name in names) for text, listed in places.items()}


def _without_header(content: bytes) -> list[HeadedTable]:
    """A deal, and its hold in the next cell. Under a header of other words, that cell might be the discards."""
    for sheet in read_sheets(content, lambda rows: sum(_column_of_deal(row) is not None for row in rows), MAX_TAGS):
        rows = filled(sheet.rows)
        for row in islice(rows, 3):
            cells, column = _with_lists_whole(row.cells), _column_of_deal(row)
            if column is not None and not any(map(names_a_game, cells)):
                notices.tell(
                    f"there is no header, so column {column + 1} is read as the deal and the next as the hold."
                )
                return [HeadedTable(Row(0, cells), chain([row], rows), columns={"deal": column, "hold": column + 1})]
            if sum(map(bool, cells)) > 1 or _cards_in(cells[0]):
                break
    raise InputError(
        "there is no header with the columns `deal` and `hold`. Add one, above rows such as As Ks 4d 4h 9c,4d 4h."
    )


def _column_of_deal(row: Row) -> int | None:
    cells = _with_lists_whole(row.cells)
    return next((column for column, cell in enumerate(cells[:-1]) if _cards_in(cell) == HAND_SIZE), None)


def _cards_in(text: str) -> int:
    with suppress(InputError):
        return len(parse_cards(text))
    return 0
