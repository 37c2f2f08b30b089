"""Double up: staking a win on one card against the house's. A tie is played again, so each double is even."""

from dataclasses import dataclass
from fractions import Fraction

MOST_DOUBLES = 20


@dataclass(frozen=True)
class DoubleUp:
    """A player's policy within a machine's caps. Amounts are coins."""

    times: int = 0  # How often the player doubles a win...
    up_to: Fraction | None = None  # ... while it is at most this.
    most_doubles: int = MOST_DOUBLES
    cap: Fraction | None = None  # The machine offers no double that could win more.

    @property
    def doubles(self) -> int:
        return min(self.times, self.most_doubles)

    @property
    def largest_stake(self) -> Fraction | None:
        limits = [limit for limit in (self.up_to, None if self.cap is None else self.cap / 2) if limit is not None]
        return min(limits, default=None)

    def is_offered(self, win: Fraction, doubled: int) -> bool:
        return win > 0 and doubled < self.most_doubles and (self.cap is None or 2 * win <= self.cap)


NO_DOUBLE_UP = DoubleUp()
