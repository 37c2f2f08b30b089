"""A log of real hands: a table with a deal and its hold in each row (docs/review.md).

Logs say in many ways that the kings of Kh 4s Kd 9c 2h were held: "Kh Kd", "H-H--", "10100", "1,3", or a column for each
of the five places. All but the cards themselves become the mask "10100". Some can be told only from a whole column:
"1,3" may count places from 0 or from 1.
"""

import re
from contextlib import suppress
from functools import partial
from itertools import chain, dropwhile, filterfalse, islice, takewhile
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from pipeline import notices
from pipeline.cards.notation import HAND_SIZE, parse_cards
from pipeline.errors import InputError
from pipeline.read.cells.arrow import as_columns
from pipeline.read.cells.headed import MAX_TAGS, Chosen, HeadedTable, Roles, filled
from pipeline.read.cells.rows import Row
from pipeline.read.cells.sheets import read_sheets
from pipeline.read.titles import names_a_game
from pipeline.spelling import passing

MAX_LOG_BYTES = 400_000_000
BET_COLUMNS = ("game", "coins", "plays", "denomination")

_ROWS_SAMPLED = 20
_PLACES = range(1, HAND_SIZE + 1)
_WHOSE = r"(?:(?:players?|users?|my|your|actual|chosen|cards?)(?: s)? )*"
_SPELLINGS = {
    "deal": [
        rf"{_WHOSE}(?:deal|dealt|initial|start(?:ing)?|original|opening|before|pre draw)"
        "(?: (?:cards|hand|deal))?|hand (?:dealt|before)"
    ],
    "cards": [f"{_WHOSE}cards"],
    "hand": [f"{_WHOSE}hand"],
    "hold": [
        rf"{_WHOSE}(?:hold(?:s|ing)?|held|kept|keeps?|saved|selected|mask)"
        r"(?: (?:cards|mask|pattern|flags|ind\w+|pos\w*))?"
    ],
    "choice": [f"{_WHOSE}(?:choice|decision|selection|played|action|move)"],
    **{f"card_{place}": [f"(?:(?:dealt? )?c(?:ard)?|dealt?) (?:number )?{place}"] for place in _PLACES},
    **{f"hold_{place}": [f"(?:h|hold|held|keep|kept)(?: card)? (?:number )?{place}"] for place in _PLACES},
    "state": ["state|counters"],
    "rolled": ["rolled|rolls?"],
    "game": ["game(?: (?:name|type|title))?|pay table(?: (?:id|name))?|variant"],
    "coins": ["coins?", "(?:coins|credits) (?:bet|played|wagered|in)|(?:bet|num|number) (?:coins|credits)"],
    "bet": ["(?:bet|wager|stake)(?: (?:size|amount))?"],
    "plays": ["(?:number (?:of )?|num )?plays"],
    "denomination": ["denom(?:ination)?|coin (?:value|size)"],
    "player": ["(?:player|patron|user)(?: name)?", "(?:player|patron|user) (?:id|number)"],
}
_NOT_THE_CARDS = r"(?!.*\b(?:best|opt\w*|correct|ideal|final|ev|value|time|count|num\w*|no|id|type|percent)\b)"
_HINTS = {
    "deal": [rf"{_NOT_THE_CARDS}(?:.*(?:deal|initial|start|first|given|input|before).*|mano|main|mão|donne|blatt)"],
    "hold": [rf"{_NOT_THE_CARDS}.*(?:h[oe]ld|keep|kept|cho[is]|pick|select|ret[ei]n|gard|mant[ie]|halten|tenut).*"],
}
_NEEDED = "deal|cards|hand|card_4", "hold|choice|hold_4"
_A_CARD = r"(?i)(?:^|\W)(?:[2-9qja][cdhs]|[cdhs][2-9qja])|[♣♦♥♠]"  # As no mask or word has it.
_NO_CARDS = r"(?i)[(\[]? ?(?:(?:hold )?none|nothing|no cards|[-–—]*|(?:discard(?:ed)?|redraw|toss) all(?: 5)?) ?[)\]]?"
_ALL_CARDS = r"(?i)(?:(?:hold|keep|held|kept) )?all(?: (?:5|five))?(?: cards)?|(?:stand )?pat(?: hand)?"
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
    columns: dict[str, str]  # The heading that was taken for each of its columns.
    unused_columns: tuple[str, ...]


def read_log(content: bytes, chosen: Chosen = ()) -> HandLog:
    """Known headings are tried first, then any that hint at a deal and a hold, and last no header at all."""
    headed = (
        Roles(_SPELLINGS, _NEEDED).read(content, chosen)
        or Roles(_SPELLINGS | _HINTS, _NEEDED).read(content, chosen)
        or _without_header(content)
    )
    if len(headed) > 1:
        raise InputError("this has several tables of hands, whose lines cannot be told apart. Give each a file.")
    problems: dict[int, str] = {}
    if not (texts := as_columns(headed[0], partial(_fitted, headed[0]), problems)):
        raise InputError("there are no hands under the header.")
    table, sources = headed[0], _by_meaning(texts)
    columns = {name: _joined(texts, roles) for name, roles in sources.items()}
    rows = pa.table(columns | {"line": texts["line"], "hold": _plain_holds(columns["hold"])})
    rows = rows.filter(pc.or_(pc.not_equal(rows["deal"], ""), pc.not_equal(columns["hold"], "")))
    used = {table.columns[role] for roles in sources.values() for role in roles}
    unused = (heading.strip() for column, heading in enumerate(table.header.cells) if column not in used)
    taken = {name: ", ".join(table.headings[role] for role in roles) for name, roles in sources.items()}
    return HandLog(rows, problems, taken, tuple(filter(None, unused)))


def _fitted(table: HeadedTable, row: Row) -> list[str]:
    """A row that stops before its hold may have been cut off, so it is not taken to discard all."""
    cells = _with_lists_whole(row.cells)
    if len(cells) <= max(column for role, column in table.columns.items() if role.startswith(("hold", "choice"))):
        raise InputError("this row has no cell for its hold. To discard all, leave one empty or write `none`.")
    return table.cells(Row(row.line, cells))


def _with_lists_whole(cells: list[str]) -> list[str]:
    """Programs print [1,0,1,0,0] without the quotes that CSV needs."""
    return re.sub(r"\[[^][]*\]", lambda listed: listed[0].replace("\0", ","), "\0".join(cells)).split("\0")


def _by_meaning(table: pa.Table) -> dict[str, list[str]]:
    """The roles that each column of the log comes from: one, or one for each place.

    Some headings have other uses: "Hand" and "Game" may number the rows, and "Bet" may be the same money in each.
    """

    def present(*roles: str) -> list[str]:
        return [role for role in roles if role in table.column_names]

    def numbers_the_rows(roles: list[str]) -> bool:
        return _all_match(table[roles[0]], r"#?\d*")

    cards, holds = (present(*(f"{name}_{place}" for place in _PLACES)) for name in ("card", "hold"))
    deals = list(filter(None, [present("deal"), cards, present("cards"), present("hand")]))
    sources = {
        "deal": next(filterfalse(numbers_the_rows, deals), deals[0]),
        "hold": present("hold") or holds or ["choice"],
    }
    sources |= {role: [role] for role in present("state", "rolled", "player", *BET_COLUMNS)}
    if "game" in sources and numbers_the_rows(["game"]):
        del sources["game"]
    if present("bet") and (len(table["bet"].unique()) > 1 or _all_match(table["bet"], "[1-4]")):
        sources.setdefault("coins", ["bet"])
    return sources


def _joined(table: pa.Table, roles: list[str]) -> pa.Array:
    """Where each place has a column, an empty cell becomes a dash."""
    columns = [table[role].chunk(0) for role in roles]
    if len(columns) == 1:
        return columns[0]
    marked = (pc.replace_substring_regex(column, "^$", "-") for column in columns)
    return pc.replace_substring_regex(pc.binary_join_element_wise(*marked, " "), "^[- ]*$", "")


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
        rows = dropwhile(_is_title, filled(sheet.rows))
        top = list(islice(rows, _ROWS_SAMPLED))
        columns = [column for column in map(_column_of_deal, top) if column is not None]
        # The first row may have a typo, but it has some card, which a header has not.
        if columns and re.search(_A_CARD, " ".join(top[0].cells)) and not any(map(names_a_game, top[0].cells)):
            column = columns[0]
            notices.tell(f"there is no header, so column {column + 1} is read as the deal and the next as the hold.")
            header = Row(0, [f"column {number}" for number in range(1, len(_hold_in_one(top[0], column).cells) + 1)])
            whole = (_hold_in_one(row, column) for row in chain(top, rows))
            return [HeadedTable(header, whole, columns={"deal": column, "hold": column + 1})]
    problem = "there is no header with the columns `deal` and `hold`. Add one, above rows such as As Ks 4d 4h 9c,4d 4h."
    raise InputError(f"{problem} If it has other words, {passing('column', 'hold=HEADING')}.")


def _is_title(row: Row) -> bool:
    return sum(map(bool, row.cells)) == 1 and not _cards_in(row.cells[0])


def _hold_in_one(row: Row, deal_column: int) -> Row:
    """In "Ac Qd Td 3s 5d,Ac,Qd" the commas have cut the hold into a cell for each card."""
    cells, start = _with_lists_whole(row.cells), deal_column + 1
    held = list(takewhile(_is_one_word, cells[start:]))
    if len(held) > 1 and re.search(_A_CARD + "|(?:[tk]|10)[cdhs]|jk", held[0]):
        cells[start : start + len(held)] = [" ".join(held)]
    return Row(row.line, cells)


def _is_one_word(cell: str) -> bool:
    """As short as a card, even a mistyped one, and no number."""
    return 1 < len(cell.strip()) <= 3 and not re.fullmatch(r"[-+$\d.]+", cell.strip())


def _column_of_deal(row: Row) -> int | None:
    cells = _with_lists_whole(row.cells)
    return next((column for column, cell in enumerate(cells[:-1]) if _cards_in(cell) == HAND_SIZE), None)


def _cards_in(text: str) -> int:
    with suppress(InputError):
        return len(parse_cards(text))
    return 0
