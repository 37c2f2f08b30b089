"""What a user asks of a floor. Plain values, so that a schedule can store them."""

import os
from dataclasses import dataclass
from fractions import Fraction

from pipeline.errors import InputError
from pipeline.paytable.amounts import parse_share_of_bet

USUAL_PLAYER_ERROR = "3%"


@dataclass(frozen=True)
class FloorRequest:
    file: str | bytes  # Its name or its content.
    denomination: str | None = None  # For the rows that have none.
    skip_unknown: bool = False
    player_error: str = USUAL_PLAYER_ERROR

    @classmethod
    def of(
        cls, file: object, denomination: object, skip_unknown: object, player_error: object = None
    ) -> "FloorRequest":
        if not isinstance(file, bytes | str | os.PathLike):
            raise InputError(f"a floor is a file's name or its bytes, not {type(file).__name__}.")
        error = USUAL_PLAYER_ERROR if player_error is None else str(player_error)
        parse_share_of_bet(error, "the player error")
        return cls(os.fspath(file), None if denomination is None else str(denomination), bool(skip_unknown), error)

    @property
    def allowance(self) -> Fraction:
        """The share of coin-in that players' mistakes may cost before a machine counts as tight."""
        return parse_share_of_bet(self.player_error, "the player error")
