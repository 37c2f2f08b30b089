"""Options and commands as a message should name them: `--pays-for 5` in a terminal, `pays_for=5` in Python."""

import shlex
from collections.abc import Iterator
from contextlib import contextmanager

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
# What the web app calls the commands that it has a page for.
_PAGES = {
    "list": "The catalogue",
    "analyze": "the Paytable page",
    "par": "the PAR sheet page",
    "train": "the Practice page",
    "breakeven": "the Progressive page",
    **{name: f"the {name.capitalize()} page" for name in ("hand", "chart", "risk", "review", "progressive", "runs")},
}

# These are for the whole process, as errors are also raised on other threads.
_front, _labels = "python", dict[str, str]()


@contextmanager
def spelt_for(front: str, **labels: str) -> Iterator[None]:
    """`front` is "terminal" or "browser". The second has `labels` for the options, by their keywords."""
    global _front
    before, _front = _front, front
    _labels.update(labels)
    try:
        yield
    finally:
        _front = before


def front_in_use() -> str:
    return _front


def function_of(command: str) -> str:
    return _FUNCTIONS.get(command, command)


def flag(keyword: str) -> str:
    """Python has a use of its own for the word "with"."""
    return "--with" if keyword == "parts" else f"--{keyword.replace('_', '-')}"


def option(name: str, value: object = None) -> str:
    """`name` is the keyword, or the flag without its dashes. A value of True is a flag that takes none."""
    keyword, is_bare = "parts" if name == "with" else name.replace("-", "_"), value is None or value is True
    if _front == "python":
        return f"`{keyword}`" if value is None else f"{keyword}={value!r}"
    if _front == "terminal":
        return flag(keyword) if is_bare else f"{flag(keyword)} {shell_word(str(value))}"
    if keyword in ("pay", "add_pay"):
        return "the cells on the Paytable page"
    if keyword == "feature" and value:
        return "“No feature”" if value == "none" else f"“Feature: {str(value).replace('-', ' ').title()}”"
    label = _labels.get(keyword) or keyword.replace("_", " ").capitalize()
    return f"“{label}”" if is_bare else f"“{label}: {value}”"


def passing(name: str, value: object = None) -> str:
    """One passes an option to a command, but chooses it on a page."""
    return f"{'choose' if _front == 'browser' else 'pass'} {option(name, value)}"


def in_a_file(advice: str) -> str:
    """Advice on what to write in a paytable file, which a page has no use for."""
    return "" if _front == "browser" else advice


def command(name: str) -> str:
    if _front == "browser" and name in _PAGES:
        return _PAGES[name]
    return f"`{function_of(name)}()`" if _front == "python" else f"`vpoker {name}`"


def shell_word(text: str) -> str:
    """Double quotes work in every shell, Windows's too, but leave a few characters their meaning."""
    quoted = shlex.quote(text)
    return quoted if quoted == text or set(text) & set('"$`!') else f'"{text}"'
