"""What a user asks of a floor. Plain values, so that a schedule can store them."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from fractions import Fraction
from typing import Any

from pipeline.errors import InputError
from pipeline.paytable.amounts import parse_share_of_bet


@dataclass(frozen=True)
class FloorRequest:
    file: str | bytes  # Its name or its content.
    denomination: str | None = None  # For the rows that have none.
    skip_unknown: bool = False
    player_error: str = "3%"
    # What settles a file that can be read in two ways.
    column: tuple[tuple[str, str], ...] = ()
    jackpots: str | None = None
    rows: str | None = None
    meters_in: str | None = None

    @classmethod
    def of(cls, file: object, options: Mapping[str, Any]) -> "FloorRequest":
        """It takes its own of the parsed `options`."""
        if not isinstance(file, bytes | str | os.PathLike):
            raise InputError(f"a floor is a file's name or its bytes, not {type(file).__name__}.")
        given = {key: options[key] for key in FLOOR_KEYS if options.get(key) is not None}
        texts: dict[str, Any] = {key: str(given[key]) for key in given.keys() & {"denomination", "player_error"}}
        request = replace(cls(os.fspath(file)), **given | texts)
        parse_share_of_bet(request.player_error, "the player error")
        return request

    @property
    def allowance(self) -> Fraction:
        """The share of coin-in that players' mistakes may cost before a machine counts as tight."""
        return parse_share_of_bet(self.player_error, "the player error")


FLOOR_KEYS = tuple(each.name for each in fields(FloorRequest))[1:]
