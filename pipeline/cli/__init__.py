"""The `vpoker` command: a table of the questions, and what only a terminal needs."""

import gc


def main() -> None:
    gc.set_threshold(200_000, 20, 20)  # Imports make up to a million objects, none of them garbage.
    from .commands import vpoker
    from .program import run_program

    run_program(vpoker)
