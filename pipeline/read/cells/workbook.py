"""The sheets of an Excel workbook, as Excel shows them.

openpyxl reads its texts and styles. The sheets are read here, in one pass: as openpyxl streams one it tells neither
what is hidden nor which formulas were never calculated, and takes four times as long.
"""

import io
import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from urllib.parse import urljoin
from zipfile import ZipFile

from lxml import etree
from openpyxl.reader.strings import read_string_table
from openpyxl.styles.numbers import BUILTIN_FORMATS, is_date_format
from openpyxl.styles.stylesheet import Stylesheet
from openpyxl.utils import column_index_from_string
from openpyxl.utils.datetime import MAC_EPOCH, WINDOWS_EPOCH, from_excel

from pipeline import notices
from pipeline.errors import InputError, quoted

from .rows import Row, Sheet, cell_text

MAX_UNPACKED_BYTES = 200_000_000

_YES = ("1", "true")
_CURRENCY = re.compile(r"[€£]|(?<!\[)\$")  # A format such as [$-409] only names a language.
_MAX_COLUMNS = 16_384  # Excel's own.


def workbook_sheets(content: bytes, most_tags: int) -> list[Sheet]:
    """A formula counts as the value last saved for it."""
    with _as_a_workbook():
        archive = ZipFile(io.BytesIO(content))
        if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_BYTES:
            raise InputError(f"the workbook unpacks to more than the limit of {MAX_UNPACKED_BYTES:,} bytes.")
        if sum(archive.read(name).count(b"<") for name in archive.namelist() if name.endswith(".xml")) > most_tags:
            raise InputError(f"the workbook is too large. The limit is about {most_tags // 4:,} cells. Save it as CSV.")
        book = _Workbook(archive)
        return [
            Sheet(book.rows(title, path), () if re.fullmatch(r"\w+ ?\d|Sheet", title) else (title,))
            for title, path in book.shown.items()
        ]


@contextmanager
def _as_a_workbook() -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except Exception as error:  # A damaged archive can fail anywhere in the zip and XML readers.
        raise InputError(f"this is not a readable .xlsx workbook ({error}). Save it again, or as CSV.") from None


class _Workbook:
    def __init__(self, archive: ZipFile) -> None:
        book, links = (etree.parse(archive.open(name)) for name in ("xl/workbook.xml", "xl/_rels/workbook.xml.rels"))
        paths = {}  # By id and by type.
        for link in links.getroot():
            path = urljoin("/xl/", link.get("Target")).removeprefix("/")
            paths[link.get("Id")] = paths[link.get("Type").rpartition("/")[2]] = path
        self.archive = archive
        self.shown = {
            sheet.get("name"): paths[sheet.xpath("string(@*[local-name() = 'id'])")]
            for sheet in book.iter("{*}sheet")
            if sheet.get("state", "visible") == "visible"
        }
        has_texts = paths.get("sharedStrings") in archive.namelist()
        self.texts = read_string_table(archive.open(paths["sharedStrings"])) if has_texts else []
        self.styles = (
            _styles(Stylesheet.from_tree(etree.XML(archive.read(paths["styles"])))) if "styles" in paths else {}
        )
        self.epoch = MAC_EPOCH if book.xpath("string(//@date1904)") in _YES else WINDOWS_EPOCH
        # A program that cannot calculate saves nothing, or else 0 with a request to calculate on opening.
        self.no_values = ("", "0") if book.xpath("string(//@fullCalcOnLoad)") in _YES else ("",)

    def rows(self, title: str, path: str) -> Iterator[Row]:
        hidden_columns, hides_rows, number, width = set[int](), False, 0, 0
        with _as_a_workbook():
            for _, element in etree.iterparse(
                self.archive.open(path), tag=("{*}row", "{*}col"), resolve_entities=False
            ):
                is_hidden = element.get("hidden") in _YES or float(element.get("ht", element.get("width", 1))) == 0
                if element.tag.endswith("row"):
                    above, number = number, int(element.get("r", number + 1))
                    if number > above + 1:
                        yield Row(above + 1, [])
                    if not is_hidden:
                        cells = self._cells(element, hidden_columns, title)
                        width = max(width, len(cells))
                        yield Row(number, cells + [""] * (width - len(cells)))
                    hides_rows |= is_hidden
                elif is_hidden:
                    hidden_columns.update(
                        range(int(element.get("min")), min(int(element.get("max")), _MAX_COLUMNS) + 1)
                    )
                element.clear()
        if hides_rows or hidden_columns:
            notices.tell(f"the hidden rows and columns of the sheet {quoted(title)} were passed over.")

    def _cells(self, row: Any, hidden: set[int], title: str) -> list[str]:
        texts, column = dict[int, str](), 0
        for cell in row:
            column = column_index_from_string(name.rstrip("0123456789")) if (name := cell.get("r")) else column + 1
            kind, saved, is_formula = cell.get("t", "n"), "", False
            for part in cell:
                if part.tag.endswith("}f"):
                    is_formula = True
                else:
                    saved = "".join(part.itertext()) if kind == "inlineStr" else part.text or ""
            if is_formula and saved in self.no_values and kind != "str":
                raise InputError(
                    f"the formula in cell {name} of the sheet {quoted(title)} has never been calculated. "
                    "Open the file in a spreadsheet program, and save it."
                )
            if saved and (style := self.styles.get(cell.get("s", "0"), "")) is not None:
                texts[column] = self._shown(saved, kind, style)
        return [texts.get(column, "") for column in range(1, max(texts, default=0) + 1) if column not in hidden]

    def _shown(self, saved: str, kind: str, style: str) -> str:
        """A cell of the kind (n)umber, (b)oolean or (s)hared text. A date, a share or money shows that it is."""
        if kind == "b":
            return str(saved in _YES)
        if kind != "n":
            return cell_text(self.texts[int(saved)] if kind == "s" else saved)
        number = float(saved)
        if style in ("", "General"):
            return cell_text(number)
        if is_date_format(style):
            return str(from_excel(number, self.epoch)).removesuffix(" 00:00:00")
        if "%" in style:
            is_scaled = "%" in re.sub(r'"[^"]*"|\\.', "", style)  # A sign in quotes is only printed.
            decimals = len(re.split("[^0]", style.partition(".")[2])[0])
            return f"{number * (100 if is_scaled else 1):.{decimals}f}%"
        if sign := _CURRENCY.search(style):
            return f"{sign[0]}{cell_text(number)}"
        return cell_text(number).zfill(len(style) if set(style) == {"0"} else 0)  # An asset such as 01204.


def _styles(sheet: Any) -> dict[str, str | None]:
    """The number format of each style. None for one that is struck out, as what no longer holds."""
    formats = BUILTIN_FORMATS | sheet.custom_formats
    return {
        str(number): None if sheet.fonts[style.fontId].strike else formats.get(style.numFmtId, "")
        for number, style in enumerate(sheet.cellXfs.xf)
    }
