"""The tables of a web page, as a browser shows them."""

import re
from collections import defaultdict
from collections.abc import Iterator

from lxml import etree, html

from pipeline.errors import InputError

from .rows import Row, Sheet

_MAX_SPAN = 200
_UNSHOWN = ("script", "style", "template", "sup", "s", "del", "strike")  # Also footnote marks and old pays.
_HIDING = re.compile(r"display *: *none|visibility *: *(?:hidden|collapse)|line-through", re.IGNORECASE)
_BETWEEN_NUMBERS = re.compile(r"(?<=\d)[^\S\n]*\n\s*(?=\d)")
_HEADINGS = ("title", "h1", "h2", "h3", "h4", "h5", "h6", "caption")
_BLOCKS = ("br", "hr", "p", "div", "li", "dt", "dd", "pre", "table", "section", "header", "footer", *_HEADINGS)


def page_sheets(text: str, most_tags: int) -> tuple[list[Sheet], str]:
    """Each table under the last headings before it, and all the page's text."""
    if text.count("<") > most_tags:
        raise InputError(f"the page has more than the limit of {most_tags:,} tags. Copy the table out of it.")
    page, headings, before = _shown(text), list[str](), ""
    rows, sheets = defaultdict[html.HtmlElement, list[html.HtmlElement]](list), []
    for event, element in (walk := etree.iterwalk(page, events=("start", "end"))):
        if event == "start" and element.tag in _HEADINGS:
            headings.append(_text(element))
        elif event == "start" and element.tag == "tr" and element.find(".//table") is None:  # Not the page's layout.
            table = next(element.iterancestors("table"), page)
            if table not in rows:
                sheets.append(Sheet(_rows(rows[table]), tuple(filter(None, headings[:-3:-1])), before))
            rows[table].append(element)
            headings, before = [], ""
            walk.skip_subtree()
        before = (before + ((element.text if event == "start" else element.tail) or ""))[-1000:]
    return sheets, page.text_content()


def _shown(text: str) -> html.HtmlElement:
    """The page without what is hidden, and with a line break around each block."""
    parser = html.HTMLParser(encoding="utf-8", remove_comments=True, huge_tree=True)
    page = etree.fromstring(re.sub(r"[\v\x0e-\x1f\ufffe\uffff]", " ", text).encode(), parser)
    if page is None or parser.error_log.filter_from_fatals():
        raise InputError("the page is damaged or nested too deeply. Copy the table out of it.")
    for element in [*page.iterdescendants(*_UNSHOWN), *page.xpath(".//*[@hidden or @style]")]:
        is_hidden = element.tag in _UNSHOWN or "hidden" in element.attrib or _HIDING.search(element.get("style", ""))
        if is_hidden and element.getparent() is not None:
            element.drop_tree()
    for element in page.iter(*_BLOCKS):
        element.text, element.tail = f"\n{element.text or ''}", f"\n{element.tail or ''}"
    return page


def _rows(elements: list[html.HtmlElement]) -> Iterator[Row]:
    """A cell that spans several columns or rows stands in the first, and leaves the others empty."""
    covered_until: dict[int, int] = {}  # By column.
    for top, element in enumerate(elements):
        cells: list[str] = []
        for cell in element.iter("td", "th"):
            while covered_until.get(len(cells), 0) > top:
                cells.append("")
            for text in [_text(cell)] + [""] * (_span(cell, "colspan") - 1):
                covered_until[len(cells)] = top + _span(cell, "rowspan")
                cells.append(text)
        yield Row(element.sourceline, cells)


def _text(element: html.HtmlElement) -> str:
    """A line break parts two numbers, where a space might mark thousands."""
    text = element.text_content() if len(element) else element.text or ""
    return " ".join(_BETWEEN_NUMBERS.sub("/", text).split())


def _span(cell: html.HtmlElement, name: str) -> int:
    given = cell.get(name, "")
    return min(int(given), _MAX_SPAN) if re.fullmatch("[1-9][0-9]{0,3}", given) else 1
