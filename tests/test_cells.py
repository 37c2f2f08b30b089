"""From a file's bytes to cells, as paytables, hand logs and floors share it."""

import io

import openpyxl
import pytest
import xlsxwriter

from pipeline import InputError
from pipeline.read.cells.headed import Roles
from tests.test_tables import WRITERS

HEADINGS = {"asset": ["asset( number)?", "machine|egm"], "game": ["game"]}
ROLES = Roles(HEADINGS, HEADINGS)
ROWS = [["Asset #", "Game", "Coin In"], ["A-01204", "9/6 JoB", "$25,000"], ["B7", "8/5 A&F", "$7"]]


def read(content):
    (table,) = ROLES.read(content.encode() if isinstance(content, str) else content)
    return [(row.line, table.cells(row)) for row in table.rows]


@pytest.mark.parametrize("form", ["csv", "tsv", "semicolons", "markdown", "aligned", "fenced", "html", "xlsx"])
def test_every_form_gives_the_same_cells(form):
    assert [cells for _, cells in read(WRITERS[form]([["November, by machine"], [], *ROWS]))] == ROWS[1:]


def test_rows_keep_their_lines_past_breaks_blanks_and_repeated_headers():
    text = 'asset,game,note\n1,a,"two, or\nthree lines"\n\nasset,game,note\n2,b\n'
    assert read(text) == [(2, ["1", "a", "two, or\nthree lines"]), (6, ["2", "b", ""])]


@pytest.mark.parametrize(
    "rest", ["", "\n", "\n2,b\n3,c\n", '\n2,"b"\n3,c', '\n2,b"\n3,c', "\n2,b" * 50_000], ids=range(6)
)
def test_an_unclosed_quote_swallows_no_rows(rest):
    with pytest.raises(InputError, match="line 2: a quotation mark is never closed"):
        read('asset,game\n1,"a' + rest)


def test_a_row_that_is_too_long_and_a_doubtful_heading_are_errors():
    with pytest.raises(InputError, match="3 cells, and the header has 2"):
        read("asset,game\n1,2,000")
    with pytest.raises(InputError, match="could each be the column `asset`"):
        read("machine,Machine,game\n1,2,3")
    assert ROLES.read(b"machine,asset,game")[0].columns == {"asset": 1, "game": 2}


def test_a_workbooks_formulas_count_only_once_calculated():
    def written(*value):
        with xlsxwriter.Workbook(content := io.BytesIO()) as book:
            sheet = book.add_worksheet()
            sheet.write_row(0, 0, list(HEADINGS))
            sheet.write(1, 0, 1204, book.add_format({"num_format": "00000"}))
            sheet.write_formula(1, 1, "=2*3", None, *value)
        return content.getvalue()

    assert read(written(6)) == [(2, ["01204", "6"])]
    openpyxl.load_workbook(io.BytesIO(written(6))).save(emptied := io.BytesIO())
    for content in (written(), emptied.getvalue()):
        with pytest.raises(InputError, match=r"cell B2 .* never been calculated. Open the file"):
            read(content)
