"""The templates' filters. The report, the web app and a saved page lay out blocks with `blocks.html`."""

from collections.abc import Sequence
from importlib import resources

import jinja2

from pipeline.cards.notation import RANKS, SUITS, with_symbols
from pipeline.load.games import known_games
from pipeline.paytable.amounts import format_number
from pipeline.report import plots, stored
from pipeline.report.blocks import Block, in_runs, in_sections, without_plots
from pipeline.report.sections import rounds_to
from pipeline.report.stored import exact_pay
from pipeline.results import Number, Row
from pipeline.variants.registry import feature_names

_RANK_WORDS = dict(zip(RANKS, [*map(str, range(2, 11)), "jack", "queen", "king", "ace"], strict=True))
_SUIT_WORDS = dict(zip(SUITS, ("clubs", "diamonds", "hearts", "spades"), strict=True))


def static_text(name: str) -> str:
    """A file that every page of a report may load."""
    if name == "plotly.js":
        import plotly.offline

        return str(plotly.offline.get_plotlyjs())
    return resources.files(__package__).joinpath("static", name).read_text(encoding="utf-8")


def new_environment(*loaders: jinja2.BaseLoader) -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.ChoiceLoader([*loaders, jinja2.PackageLoader(__package__)]),
        extensions=["jinja2.ext.do"],
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "percent": percent,
        "number": number,
        "pay": lambda pay: format_number(exact_pay(pay), ","),
        "card": _card,
        "game_name": game_name,
        "feature_title": feature_title,
        "rounds_to": rounds_to,
    }
    environment.globals |= {"plots": plots, "stored": stored, "in_sections": in_sections, "in_runs": in_runs}
    return environment


def standalone_html(blocks: Sequence[Block], is_page: bool) -> str:
    style = static_text("style.css") if is_page else None
    return new_environment().get_template("standalone.html").render(blocks=list(without_plots(blocks)), style=style)


def percent(share: Number | None, places: int = 4) -> str:
    return "" if share is None else f"{number(100 * share, places)}%"


def number(value: Number | None, places: int = 0, sign: str = "") -> str:
    return "not known" if value is None else f"{float(value):{sign}z,.{places}f}".replace("-", "−")


def game_name(game_id: str) -> str:
    return known_games()[game_id].name if game_id in known_games() else game_id


def feature_title(name: str) -> str:
    return feature_names()[name].titles[name] if name in feature_names() else name


def _card(name: str) -> Row:
    faces = [f"{_RANK_WORDS[face[0]]} of {_SUIT_WORDS[face[1]]}" for face in name.split("/") if face[1] in SUITS]
    return {"name": name, "face": with_symbols(name), "red": name[1] in "dh", "spoken": " or ".join(faces) or "joker"}
