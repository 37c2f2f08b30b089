"""A log of real hands: a CSV with the columns `deal` and `hold`, and in a game with a memory `state`."""

import csv
import io
import re
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from pipeline.errors import InputError
from pipeline.load.files import decode, within_limit
from pipeline.paytable.words import bare_words

MAX_LOG_BYTES = 400_000_000

_HEADER_LINES = 50
_NAMES = {
    "deal": r"deal|dealt|dealt cards|cards dealt|dealt hand",
    "hold": r"holds?|held|held cards|cards held|kept|keep",
    "state": r"state",
}
_NO_CARDS = r"(?i)^(?:none|nothing|-+|–|—|\(?discard(?:ed)? all\)?)$"


class HandLog(NamedTuple):
    deals: pa.Array
    holds: pa.Array  # Empty to discard all.
    states: pa.Array | None
    lines: pa.Array  # Where each is in the file.


def read_log(content: bytes) -> HandLog:
    *head, body = (decode(within_limit(content, MAX_LOG_BYTES)) + "\n").split("\n", _HEADER_LINES)
    skipped, delimiter, columns, width = _find_header(head)
    names, odd_rows = list(map(str, range(width))), list[pa.csv.InvalidRow]()

    def note(row: pa.csv.InvalidRow) -> str:
        odd_rows.append(row)
        return "skip"

    table = pa.csv.read_csv(
        io.BytesIO("\n".join([*head[skipped:], body, ""]).encode()),
        pa.csv.ReadOptions(column_names=names, use_threads=False),
        pa.csv.ParseOptions(delimiter=delimiter, ignore_empty_lines=False, invalid_row_handler=note),
        pa.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string())),
    )
    for row in odd_rows:
        if row.text.strip(f" {delimiter}"):
            raise InputError(
                f"line {skipped + row.number} has {row.actual_columns} cells, and the header has {width}. "
                f"Put quotes round cards that have {delimiter!r} between them, and leave an empty cell to discard all."
            )
    lines = np.delete(np.arange(1, len(table) + len(odd_rows) + 1), [row.number - 1 for row in odd_rows]) + skipped
    cells = {name: pc.utf8_trim_whitespace(table[place]).combine_chunks() for name, place in columns.items()}
    is_hand = pc.or_(pc.not_equal(cells["deal"], ""), pc.not_equal(cells["hold"], ""))
    deals, holds = cells["deal"].filter(is_hand), cells["hold"].filter(is_hand)
    if not len(deals):
        raise InputError("there are no hands under the header.")
    holds = pc.if_else(pc.equal(pc.ascii_lower(holds), "all"), deals, pc.replace_substring_regex(holds, _NO_CARDS, ""))
    states = cells["state"].filter(is_hand) if "state" in cells else None
    return HandLog(deals, holds, states, pa.array(lines).filter(is_hand))


def _find_header(lines: list[str]) -> tuple[int, str, dict[str, int], int]:
    """Its line number, its delimiter, where each of our columns is, and how many there are in all."""
    for number, line in enumerate(lines, 1):
        for delimiter in ",;\t|":
            cells = list(map(bare_words, next(csv.reader([line[:10_000]], delimiter=delimiter), [])))
            found = {
                name: [n for n, cell in enumerate(cells) if re.fullmatch(words, cell)] for name, words in _NAMES.items()
            }
            if found["deal"] and found["hold"]:
                for name in (name for name, places in found.items() if len(places) > 1):
                    raise InputError(f"line {number}: two columns could be `{name}`. Rename one.")
                return number, delimiter, {name: places[0] for name, places in found.items() if places}, len(cells)
    raise InputError(
        "there is no header with the columns `deal` and `hold`. Add one, above rows such as As Ks 4d 4h 9c,4d 4h."
    )
