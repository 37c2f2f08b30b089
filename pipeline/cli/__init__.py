"""The `vpoker` command: a table of the questions, and what only a terminal needs."""

import click

from .commands import COMMANDS
from .program import Group, run_program

vpoker = Group("vpoker", "Exact video poker mathematics: returns, hit frequencies and strategy.", COMMANDS)
click.version_option(package_name="video-poker-pipeline")(vpoker)


def main() -> None:
    run_program(vpoker)
