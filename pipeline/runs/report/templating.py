"""The templates' filters. The report, the web app and a saved page lay out blocks with `blocks.html`."""

import jinja2

from pipeline.games.registry import feature_names
from pipeline.pages.html import new_environment
from pipeline.paytable.amounts import format_number
from pipeline.questions.sections import rounds_to
from pipeline.read.games import known_games
from pipeline.results import Number

from . import plots, stored
from .stored import exact_pay


def report_environment(*loaders: jinja2.BaseLoader) -> jinja2.Environment:
    environment = new_environment(*loaders, jinja2.PackageLoader(__package__))
    environment.filters |= {
        "percent": percent,
        "number": number,
        "pay": lambda pay: format_number(exact_pay(pay), ","),
        "game_name": game_name,
        "feature_title": feature_title,
        "rounds_to": rounds_to,
    }
    environment.globals |= {"plots": plots, "stored": stored}
    return environment


def percent(share: Number | None, decimals: int = 4) -> str:
    return "" if share is None else f"{number(100 * share, decimals)}%"


def number(value: Number | None, decimals: int = 0, sign: str = "") -> str:
    return "not known" if value is None else f"{float(value):{sign}z,.{decimals}f}".replace("-", "−")


def game_name(game_id: str) -> str:
    return known_games()[game_id].name if game_id in known_games() else game_id


def feature_title(name: str) -> str:
    return feature_names()[name].titles[name] if name in feature_names() else name
