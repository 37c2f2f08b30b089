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
    "sweep": "run_sweep",
    "breakeven": "find_breakeven",
    "chart": "make_chart",
    "risk": "assess_risk",
    "report": "make_report",
}
_KEYWORDS = {"with": "parts"}  # Python has a use of its own for that word.

_is_terminal = False  # For the whole process, as errors are also raised on other threads.


@contextmanager
def for_terminal() -> Iterator[None]:
    global _is_terminal
    before, _is_terminal = _is_terminal, True
    try:
        yield
    finally:
        _is_terminal = before


def option(name: str, value: object = None) -> str:
    """`name` is the flag without its dashes. A value of True is a flag that takes none."""
    if _is_terminal:
        return f"--{name}" if value is None or value is True else f"--{name} {_shell_word(str(value))}"
    keyword = _KEYWORDS.get(name, name.replace("-", "_"))
    return f"`{keyword}`" if value is None else f"{keyword}={value!r}"


def command(name: str) -> str:
    return f"`vpoker {name}`" if _is_terminal else f"`{_FUNCTIONS.get(name, name)}()`"


def _shell_word(text: str) -> str:
    """Double quotes work in every shell, Windows's too."""
    return text if shlex.quote(text) == text else f'"{text}"'
