"""The tables of a web page as grids, as a browser shows them."""

import re
from collections import defaultdict

from lxml import etree, html

from pipeline.errors import InputError
from pipeline.load.tables.grid import MAX_COLUMNS, Cell, Grid, Sheet, check_size
from pipeline.load.tables.text import text_grid
from pipeline.load.titles import title_above

MAX_TAGS = 50_000

_UNSHOWN = ("script", "style", "template", "sup", "s", "del", "strike")  # Also footnote marks and old pays.
_HIDING = re.compile(r"display *: *none|visibility *: *(?:hidden|collapse)|line-through", re.IGNORECASE)
_HEADINGS = ("title", "h1", "h2", "h3", "h4", "h5", "h6", "caption")
_INLINE = ("a", "b", "i", "u", "em", "strong", "span", "font", "small")


def page_sheets(text: str) -> list[Sheet]:
    """Each table under the last headings before it. A page without tables is read as its text."""
    page, headings = _shown(text), list[str]()
    rows, titles = defaultdict[html.HtmlElement, list[html.HtmlElement]](list), {}
    for element in page.iter("tr", *_HEADINGS):
        if element.tag != "tr":
            headings.append(_text(element))
        elif element.find(".//table") is None:  # Otherwise it only lays the page out.
            table = next(element.iterancestors("table"), page)
            if table not in rows:
                before = "".join(element.xpath("preceding::text()[position() < 100]"))
                titles[table], headings = [*headings[:-3:-1], *title_above(before)], []
            rows[table].append(element)
    sheets = [Sheet(_grid(rows[table]), tuple(dict.fromkeys(filter(None, titles[table])))) for table in rows]
    return sheets or [Sheet(text_grid(page.text_content()))]


def _shown(text: str) -> html.HtmlElement:
    """The page without what is hidden, and with a line break around each block."""
    if text.count("<") > MAX_TAGS:
        raise InputError(f"the page has more than the limit of {MAX_TAGS:,} tags. Copy the table out of it.")
    parser = html.HTMLParser(encoding="utf-8", remove_comments=True, huge_tree=True)
    page = etree.fromstring(re.sub(r"[\v\x0e-\x1f\ufffe\uffff]", " ", text).encode(), parser)
    if page is None or parser.error_log.filter_from_fatals():
        raise InputError("the page is damaged or nested too deeply. Copy the table out of it.")
    for element in list(page.iterdescendants(etree.Element)):
        if element.tag in _UNSHOWN or "hidden" in element.attrib or _HIDING.search(element.get("style", "")):
            element.drop_tree()
        elif element.tag not in _INLINE:
            element.text, element.tail = f"\n{element.text or ''}", f"\n{element.tail or ''}"
    return page


def _grid(rows: list[html.HtmlElement]) -> Grid:
    """A cell that spans several places stands in the first, and leaves the others empty."""
    grid: Grid = []
    covered = set[tuple[int, int]]()
    for top, element in enumerate(rows):
        grid.append(row := list[Cell]())
        for cell in element.iter("td", "th"):
            while (top, len(row)) in covered:
                row.append(Cell("", cell.sourceline))
            for text in [_text(cell)] + [""] * (_span(cell, "colspan") - 1):
                covered.update((top + down, len(row)) for down in range(1, _span(cell, "rowspan")))
                row.append(Cell(text, cell.sourceline))
            check_size(top, len(row))
    return grid


def _text(element: html.HtmlElement) -> str:
    """A line break parts two numbers, where a space might mark thousands."""
    return " ".join(re.sub(r"(?<=\d)\s*\n\s*(?=\d)", "/", element.text_content()).split())


def _span(cell: html.HtmlElement, name: str) -> int:
    given = cell.get(name, "")
    return min(int(given), MAX_COLUMNS) if re.fullmatch("[1-9][0-9]{0,3}", given) else 1
