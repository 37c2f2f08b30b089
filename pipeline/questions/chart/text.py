"""A chart as a file that a person can edit (docs/charts.md), written and read."""

import re
import textwrap
from pathlib import Path

import numpy as np

from pipeline import notices
from pipeline.cards.deck import Deck
from pipeline.cards.notation import RANKS, format_cards
from pipeline.engine.scoring import mask_of
from pipeline.errors import InputError, Problems, located, quoted
from pipeline.paytable.pattern import RANK_WORDS, plural_word
from pipeline.read.files import read_text

from .chart import COUNT_WORDS, Chart, ChartLine, section_title, sections
from .choices import tie_rule
from .language import ranks_in
from .wording import DISCARD_ALL, ONLY_WILDS, in_chart_words

FORMAT_VERSION = 1
MOST_LINES_READ = 250
_LONGEST_LINE = 500
_BEFORE_A_COUNT = (
    r"^(?:(?:if|when|you|are|re|have|hold|holding|having|dealt|hands?|deals?|with|containing|for|exactly) )*"
)
_AFTER_A_COUNT = r"(?: (?:dealt|held|strategy|hands?|in (?:the |your )?(?:hand|deal)))?"


def high_card_names(high_cards: int) -> str:
    return " ".join(RANKS[rank] for rank in ranks_in(high_cards)) or "none"


def _bonus_card_names(deck: Deck) -> str:
    return format_cards(deck.bonus_cards) or "none"


def legend(chart: Chart) -> list[str]:
    """What a player must know to follow the chart exactly."""
    texts, deck = " ".join(line.text.lower() for line in chart.lines), chart.deck
    needs_wild = f" Straights with a {' or '.join(RANKS[rank] for rank in deck.wild_ranks)} in them count as lost."
    always = [
        f"Play the first line that your deal has. {tie_rule(deck)}",
        "A gap is one straight that the cards can no longer make: 568, 234 and JQK each have one."
        + (needs_wild if deck.wild_ranks else ""),
    ]
    notes = {
        "wild": "Keep every wild card, except for a natural royal. They count in a line's size, and have no rank.",
        "high ": f"The high cards are {high_card_names(chart.high_cards)}.",
        "straight penalt": "A straight penalty is a discarded rank that could have made a straight with the hold.",
        "quick": "A quick quad is three 2s to 10s and two quick kickers, which add up to that rank. An ace is 1. "
        "One quick kicker is an ace or a card below the rank, but a half kicker if it is half of it.",
        "within": "An ace is next to both the K and the 2. A discard of a held rank does not count.",
        "bonus card": f"The bonus cards, which a line pays for by suit, are {_bonus_card_names(deck)}.",
        "wild suit": "A wild suit is one that has a wild card.",
    }
    return always + [note for word, note in notes.items() if word in texts]


def write_chart(chart: Chart, title: str) -> str:
    rows = [f"# {row}" for note in (title, *legend(chart)) for row in textwrap.wrap(note, 100)]
    rows += ["", f"format: {FORMAT_VERSION}", f"deck: {chart.deck.describe()}"]
    rows.append(f"high cards: {high_card_names(chart.high_cards)}")
    if any("bonus" in line.text.lower() for line in chart.lines):
        rows.append(f"bonus cards: {_bonus_card_names(chart.deck)}")
    for wilds in sections(chart.deck):
        rows += ["", f"[{section_title(wilds)}]"] if chart.deck.wild_count else [""]
        rows += [line.text for line in chart.lines if line.wilds == wilds]
    return "\n".join(rows) + "\n"


def load_chart(path: str | Path, deck: Deck, high_cards: int) -> Chart:
    """`high_cards` stands unless the file names its own."""
    with located(str(path)):
        return read_chart(read_text(path), deck, high_cards)


def read_chart(text: str, deck: Deck, high_cards: int) -> Chart:
    problems, wilds, last_number = Problems(), None if deck.wild_count else 0, 0
    lines: list[ChartLine] = []
    for number, row in enumerate(text.split("\n"), 1):
        words, where = _without_markup(row, deck), f"line {number}"
        with problems.gather(), located(where):
            if len(words) > _LONGEST_LINE:
                raise InputError(f"a line may have {_LONGEST_LINE} characters.")
            heading = _heading(words, deck)
            if heading is not None and (heading != wilds or words.startswith("[")):  # "4 deuces" is also a line.
                wilds, last_number = heading, 0
            elif setting := re.fullmatch(r"([^:]*):\s*(.*)", words):
                high_cards = _read_setting(" ".join(setting[1].lower().split()), setting[2], deck, high_cards)
            elif words.startswith("["):
                titles = ", ".join(f"[{section_title(wilds)}]" for wilds in sections(deck))
                raise InputError(f"unknown heading {quoted(words)}. With {deck.describe()}, they are {titles}.")
            elif words and wilds is None:
                wilds = 0
                raise InputError(f"this game has wild cards, so start each list with a heading: [{section_title(0)}].")
            elif words:
                label, words = re.fullmatch(r"(?:([0-9]{1,6})[.)]\s+|[-*•] +)?(.*)", words, re.DOTALL).groups()  # type: ignore[union-attr]
                if label and int(label) <= last_number:
                    raise InputError("this number is out of order. The order of the lines counts, so move the line.")
                last_number = int(label or last_number)
                lines.append(ChartLine(wilds or 0, words, where))
    if not 0 < len(lines) <= MOST_LINES_READ:
        problems.add(f"a chart has 1 to {MOST_LINES_READ} lines, and this has {len(lines)}.")
    problems.raise_any()
    chart = Chart(deck, high_cards, tuple(lines))
    _check_every_line_plays(chart, is_saved=bool(re.search(r"(?im)^format:", text)))
    return chart


def _without_markup(row: str, deck: Deck) -> str:
    """A # starts a comment, unless it marks a heading as Markdown does."""
    row = re.sub(r"\*\*|__|`+\w*$|`|^\W{3,}$", "", row).strip()
    is_heading = row.startswith("#") and deck.wild_count and _heading(row, deck) is not None
    return f"[{row.strip('# ')}]" if is_heading else row.partition("#")[0].strip()


def _check_every_line_plays(chart: Chart, is_saved: bool) -> None:
    """An idle line shows that its author meant something else. In a saved chart, the order is known to count."""
    for number in np.flatnonzero(np.bincount(chart.play[0], minlength=len(chart.lines)) == 0):
        line = chart.lines[number]
        problem = f"{line.where}: no deal is played by {quoted(line.text)}, as the lines above take all that it fits."
        if not (is_saved or in_chart_words(line.text) in (DISCARD_ALL, ONLY_WILDS)):
            raise InputError(f"{problem} Move it up, or take it out.")
        notices.warn(problem)


def _read_setting(name: str, value: str, deck: Deck, high_cards: int) -> int:
    """Returns the high cards."""
    if name == "high cards":
        ranks = [] if value.lower() == "none" else value.upper().replace("10", "T").replace(",", " ").split()
        if not set(ranks) <= set(RANKS) or not value:
            raise InputError(f"list the high cards as in 'J Q K A', or write 'none'; not {quoted(value)}.")
        return mask_of(map(RANKS.index, set(ranks)))
    if name == "format" and value != str(FORMAT_VERSION):
        raise InputError(f"this release reads format {FORMAT_VERSION}, not {quoted(value)}. Upgrade it.")
    if name == "deck" and value.lower().split() != deck.describe().lower().split():
        raise InputError(f"the chart is for {quoted(value)}, and the paytable for {deck.describe()}.")
    if name == "bonus cards" and sorted(value.lower().split()) != sorted(_bonus_card_names(deck).lower().split()):
        raise InputError(f"the chart's bonus cards are {quoted(value)}, and the paytable's {_bonus_card_names(deck)}.")
    if name not in ("format", "deck", "bonus cards"):
        raise InputError(f"unknown setting {quoted(name)}. The settings are format, deck, high cards and bonus cards.")
    return high_cards


def _heading(text: str, deck: Deck) -> int | None:
    """The wild cards in a heading such as "[one wild card]", "0 deuces" or "With the joker:"."""
    names = ["wild(?: card)?"] if deck.wild_count or text.startswith("[") else []
    if deck.jokers and not deck.wild_cards:
        names.append("joker")
    elif deck.wild_ranks and deck.wild_count == 4:
        names += [RANK_WORDS[deck.wild_ranks[0]].lower(), plural_word(deck.wild_ranks[0]).lower()]
    words = re.sub(_BEFORE_A_COUNT, "", " ".join(re.findall(r"\w+", text.lower())))
    found = re.fullmatch(rf"(\w+)(?: the| an?)? (?:{'|'.join(names)})s?{_AFTER_A_COUNT}", words) if names else None
    count = {"zero": "no", "without": "no", "a": "one", "the": "one"}.get(found[1], found[1]) if found else None
    return next((wilds for wilds in sections(deck) if count in (COUNT_WORDS[wilds], str(wilds))), None)
