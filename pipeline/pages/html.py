"""Blocks as HTML. The report, the web app and a saved page all lay them out with `blocks.html`."""

from collections.abc import Sequence
from importlib import resources
from typing import Any

import jinja2

from pipeline.blocks import Block, in_runs, in_sections, without_plots
from pipeline.cards.notation import RANKS, SUITS, with_symbols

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
    environment.filters["card"] = _card
    environment.globals |= {"in_sections": in_sections, "in_runs": in_runs}
    return environment


def standalone_html(blocks: Sequence[Block], is_page: bool) -> str:
    style = static_text("style.css") if is_page else None
    return new_environment().get_template("standalone.html").render(blocks=list(without_plots(blocks)), style=style)


def _card(name: str) -> dict[str, Any]:
    faces = [f"{_RANK_WORDS[face[0]]} of {_SUIT_WORDS[face[1]]}" for face in name.split("/") if face[1] in SUITS]
    return {"name": name, "face": with_symbols(name), "red": name[1] in "dh", "spoken": " or ".join(faces) or "joker"}
