"""The tables of a web page as grids, as a browser shows them."""

import re
from html.parser import HTMLParser

from pipeline.errors import InputError
from pipeline.load.tables.grid import MAX_COLUMNS, Cell, Grid, Sheet, check_size
from pipeline.load.tables.text import text_grid
from pipeline.load.titles import title_above

MAX_TAGS = 50_000

_NEAR = 100  # Tags and pieces of text.
_UNSHOWN = ("script", "style", "template", "sup", "s", "del", "strike")  # Also footnote marks and old pays.
_HIDING = re.compile(r"display *: *none|visibility *: *(?:hidden|collapse)|line-through", re.IGNORECASE)
_HEADINGS = ("title", "h1", "h2", "h3", "h4", "h5", "h6", "caption")
_CELLS = ("td", "th")
_INLINE = ("a", "b", "i", "u", "em", "strong", "span", "font", "small")
_VOID = ("br", "hr", "img", "input", "meta", "link", "col")
_ENDS_WITH = {"td": (*_CELLS, "tr", "table"), "th": (*_CELLS, "tr", "table"), "tr": ("tr", "table")}


def page_sheets(text: str) -> list[Sheet]:
    """Each table under the last headings before it. A page without tables is read as its text."""
    page = _Page()
    if text.count("<") > MAX_TAGS:
        raise InputError(f"the page has more than the limit of {MAX_TAGS:,} tags. Copy the table out of it.")
    page.feed(text + "<br>")  # `close` would be slow on a tag that never ends.
    page.handle_endtag("table")
    return page.sheets or [Sheet(text_grid("".join(page.shown)))]


class _Page(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.sheets: list[Sheet] = []
        self.shown: list[str] = []  # All the text so far.
        self._grid: Grid = []
        self._titles: list[str] = []
        self._start = 0  # Where in `shown` the open cell or heading began.
        self._span: tuple[int, int] | None = None  # The open cell's rows and columns.
        self._covered: dict[tuple[int, int], Cell] = {}  # Places that cells of earlier rows reach down to.
        self._hidden: list[str] = []  # The unshown element, and those of its kind inside it.

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if self._hidden and tag in _ENDS_WITH.get(self._hidden[0], ()):  # Cells and rows need no closing tag.
            self._hidden = []
        values = {name: value or "" for name, value in attrs}
        is_hidden = tag in _UNSHOWN or "hidden" in values or _HIDING.search(values.get("style", ""))
        if tag in (*_CELLS, "tr", "table") and not self._hidden:
            self._close_cell()
        if self._hidden or is_hidden:
            self._hidden += [tag] * (self._hidden[:1] in ([], [tag]) and tag not in _VOID)
            return
        self.shown.append("" if tag in _INLINE else "\n")
        if tag == "table":
            self.handle_endtag(tag)
            self._titles += title_above("".join(self.shown[max(self._start, len(self.shown) - _NEAR) :]))
        elif tag == "tr" or (tag in _CELLS and not self._grid):
            self._grid.append([])
        if tag in _CELLS:
            self._start = len(self.shown)
            self._span = (_span(values, "rowspan"), _span(values, "colspan"))
        elif tag in _HEADINGS and not self._span:
            self._start = len(self.shown)

    def handle_endtag(self, tag: str) -> None:
        if self._hidden and tag not in _ENDS_WITH.get(self._hidden[0], ()):
            del self._hidden[len(self._hidden) - (tag == self._hidden[0]) :]
            return
        self._hidden = []
        if tag in (*_CELLS, "tr", "table"):
            self._close_cell()
        if tag in _HEADINGS and not self._span:
            self._titles, self._start = [self._text(), *self._titles[:1]], len(self.shown)
        elif tag == "table" and self._grid:
            self.sheets.append(Sheet(self._grid, tuple(dict.fromkeys(filter(None, self._titles)))))
            self._grid, self._covered, self._titles, self._start = [], {}, [], len(self.shown)
        self.shown.append("" if tag in _INLINE else "\n")

    def handle_data(self, data: str) -> None:
        self.shown.append("" if self._hidden else data)

    def _text(self) -> str:
        """A line break parts two numbers, where a space might mark thousands."""
        return " ".join(re.sub(r"(?<=\d)\s*\n\s*(?=\d)", "/", "".join(self.shown[self._start :])).split())

    def _close_cell(self) -> None:
        if not self._span:
            return
        (height, width), row, top = self._span, self._grid[-1], len(self._grid)
        while (top, len(row)) in self._covered:
            row.append(self._covered[top, len(row)])
        line = self.getpos()[0]
        for cell in [Cell(self._text(), line), *[Cell("", line)] * (width - 1)]:
            self._covered.update({(top + down, len(row)): Cell("", line) for down in range(1, height)})
            row.append(cell)
        self._span = None
        check_size(top, len(row))


def _span(values: dict[str, str], name: str) -> int:
    given = values.get(name, "")
    return min(int(given), MAX_COLUMNS) if re.fullmatch("[1-9][0-9]{0,3}", given) else 1
