"""Options and commands as a message should name them: `--pays-for 5` in a terminal, `pays_for=5` in Python."""

import shlex
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager

# The commands whose function has another name.
_FUNCTIONS = {
    "list": "list_paytables",
    "hand": "analyze_hand",
    "import": "import_paytables",
    "runs": "list_runs",
    "latest": "latest_run",
    "sweep": "run_sweep",
    "breakeven": "find_breakeven",
    "chart": "make_chart",
    "risk": "assess_risk",
    "par": "make_par_sheet",
    "progressive": "assess_progressive",
    "review": "review_hands",
    "report": "make_report",
    "floor": "assess_floor",
    "rank": "rank_plays",
}
_KEYWORDS = {"with": "parts"}  # Python has a use of its own for that word.

# What the web app calls the options and commands that it does not call by their own names.
_LABELS = {
    "chart": "Played: By the chart",
    "coins": "Bet",
    "denomination": "Coin",
    "hand-pay": "Hand pays from",
    "hands": "Deals in a session",
    "hands-per-hour": "Deals an hour",
    "max-lines": "Most lines",
    "meter": "Meters",
    "pays-for": "Pays are for",
    "rebate": "Loss rebate",
    "ruin": "Ruin allowed",
    "skip-unknown": "Unknown games: Leave out",
    "wild": "Wild cards",
    "without": "Ranks out",
}
_PAGES = {
    "list": "The catalogue",
    "analyze": "the Paytable page",
    "par": "the PAR sheet page",
    "train": "the Practice page",
    "breakeven": "the Progressive page",
    **{name: f"the {name.capitalize()} page" for name in ("hand", "chart", "risk", "review", "progressive", "runs")},
}

_front = "python"  # For the whole process, as errors are also raised on other threads.


def for_terminal() -> AbstractContextManager[None]:
    return _spelt_for("terminal")


def for_browser() -> AbstractContextManager[None]:
    return _spelt_for("browser")


@contextmanager
def _spelt_for(front: str) -> Iterator[None]:
    global _front
    before, _front = _front, front
    try:
        yield
    finally:
        _front = before


def option(name: str, value: object = None) -> str:
    """`name` is the flag without its dashes. A value of True is a flag that takes none."""
    if _front == "browser":
        return _on_a_page(name, value)
    if _front == "terminal":
        return f"--{name}" if value is None or value is True else f"--{name} {shell_word(str(value))}"
    keyword = _KEYWORDS.get(name, name.replace("-", "_"))
    return f"`{keyword}`" if value is None else f"{keyword}={value!r}"


def command(name: str) -> str:
    if _front == "browser" and name in _PAGES:
        return _PAGES[name]
    return f"`{_FUNCTIONS.get(name, name)}()`" if _front == "python" else f"`vpoker {name}`"


def _on_a_page(name: str, value: object) -> str:
    if name in ("pay", "add-pay"):
        return "the cells on the Paytable page"
    if (name, value) == ("feature", "none"):
        return "“No feature”"
    label = _LABELS.get(name, name.replace("-", " ").capitalize())
    if name == "feature" and value:
        value = str(value).replace("-", " ").title()
    return f"“{label}”" if value is None or value is True else f"“{label}: {value}”"


def shell_word(text: str) -> str:
    """Double quotes work in every shell, Windows's too, but leave a few characters their meaning."""
    quoted = shlex.quote(text)
    return quoted if quoted == text or set(text) & set('"$`!') else f'"{text}"'
