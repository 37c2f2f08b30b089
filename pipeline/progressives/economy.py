"""A meter that grows with every bet, and returns to its reset when it is hit.

A meter's *age* is the number of deals since then, counting the one being played. A player who adapts chases a high
meter: dealt Ks Ts 4h 3d 2s in 8/5, one keeps the king alone at 4,000 coins, and the ten with it from 4,347. So the
chance of a hit climbs with age in steps. Between steps the wait is geometric, and its sums have closed forms.

With several meters each is followed on its own, with the others at their mean levels. That leaves out only how two
meters that are both unusual change a hold together.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np

from pipeline.engine.lookahead import Lookahead, TraitBox
from pipeline.engine.optimizer import optimize
from pipeline.engine.pricing import Pricing, price_paytable
from pipeline.engine.tables import load_table
from pipeline.errors import InputError
from pipeline.paytable.amounts import MAX_PAY
from pipeline.paytable.model import Paytable
from pipeline.runtime.arrays import Floats, Ints

_CYCLES_FOLLOWED = 36  # A meter gets older than this with a chance below 1e-15.
_LEVELS_AT_ONCE = 64
_ROUNDS = 3  # Of settling the mean levels of several meters.


class Jackpot(NamedTuple):
    line: int
    reset: Fraction  # In coins.
    step: Fraction  # What each deal adds.

    def level(self, ages: Any) -> Any:
        return float(self.reset) + float(self.step) * ages

    def age_at(self, level: Fraction) -> float:
        """The first at which it is that high."""
        if level <= self.reset + self.step:
            return 1
        return math.ceil((level - self.reset) / self.step) if self.step else math.inf


@dataclass(frozen=True)
class Life:
    """One meter from reset to hit, as spans of ages with the same chance of a hit. The last has no end."""

    jackpot: Jackpot
    starts: Ints
    chances: Floats

    @property
    def _lasting(self) -> Floats:
        """The logarithm of the chance of getting through each span."""
        return np.append(np.diff(self.starts) * np.log1p(-self.chances[:-1]), -np.inf)

    @property
    def _reached(self) -> Floats:
        return np.asarray(np.exp(np.append(0, np.cumsum(self._lasting[:-1]))))

    @property
    def hits(self) -> Floats:
        """The chance of being hit in each span."""
        return np.asarray(-self._reached * np.expm1(self._lasting))

    @property
    def deals(self) -> Floats:
        """The mean number played in each span. Its ages are spread as those of its hits are."""
        return self.hits / self.chances

    @property
    def cycle(self) -> float:
        return float(self.deals.sum())

    def age_moments(self) -> tuple[Floats, Floats]:
        """The mean and variance within each span."""
        lengths, odds = np.append(np.diff(self.starts), 0), 1 / np.expm1(-self._lasting)
        mean_wait = (1 - self.chances) / self.chances
        means = self.starts + np.maximum(mean_wait - lengths * odds, 0)
        return means, np.maximum(mean_wait / self.chances - lengths**2 * odds * (1 + odds), 0)

    def jackpot_moments(self) -> tuple[float, float]:
        """The mean and standard deviation of the meter when it is hit."""
        means, variances = self.age_moments()
        variance = self.hits @ (variances + (means - self.hits @ means) ** 2)
        return float(self.jackpot.level(self.hits @ means)), float(self.jackpot.step) * math.sqrt(variance)

    def beyond(self, age: float) -> tuple[float, float]:
        """The share of cycles that reach this age, and the share of deals played from it on."""
        if age == math.inf:
            return 0, 0
        span = int(np.searchsorted(self.starts, age, side="right")) - 1
        reached = self._reached[span] * (1 - self.chances[span]) ** (age - self.starts[span])
        in_span = (reached - np.append(self._reached, 0)[span + 1]) / self.chances[span]
        return float(reached), float(in_span + self.deals[span + 1 :].sum()) / self.cycle


class MeterPlayer:
    """What each level of the meters makes of a deal. `paytable` has them at their resets."""

    def __init__(self, paytable: Paytable, jackpots: Sequence[Jackpot], adapts: bool) -> None:
        self._paytable, self.jackpots, self._coins = paytable, jackpots, paytable.max_bet
        table = load_table(paytable.game)
        pricing = price_paytable(table.categories, paytable)
        best = optimize(table, pricing)
        self._qualifies = table.categories[:, None] >> np.arange(len(paytable.lines)) & 1  # (categories, lines)
        self._at_reset: Floats = (
            table.classes.weights
            @ table.outcomes[best.outcomes].astype(np.int64)
            / (table.scale * paytable.deck.deal_count)
        )
        self._lookahead: Lookahead | None = None
        self.resets = np.array([float(jackpot.reset) for jackpot in jackpots])
        chances = self.play(self.resets[None])[0][0]
        for jackpot, chance in zip(jackpots, chances, strict=True):
            name = paytable.lines[jackpot.line].pattern.name
            if not 0 < chance < 1:
                raise InputError(f"at its reset, the meter on {name} is never paid. Does another line pay more?")
            if jackpot.level(1 / chance) > MAX_PAY * self._coins:
                raise InputError(f"the meter on {name} would pass the limit of {MAX_PAY:,} for each coin bet.")
        self._oldest = np.ceil(_CYCLES_FOLLOWED / chances).astype(np.int64)
        if adapts:
            highest = [jackpot.level(age) for jackpot, age in zip(jackpots, self._oldest, strict=True)]
            face = self._pays(np.array([self.resets, highest]))[0] / self._coins
            rises = face[1] > face[0]
            by_category = Pricing(np.arange(len(rises)), pricing.pays, pricing.ticks, len(rises))
            kept = pricing.pays / pricing.ticks
            box = TraitBox(np.where(rises, 0 if paytable.is_net else kept, kept), np.where(rises, face[1], kept))
            self._lookahead = Lookahead.of(table, by_category, np.eye(len(rises)), box)

    def play(self, levels: Floats) -> tuple[Floats, Floats]:
        """For levels (cases, meters): the chance that each meter is hit, and the expected pay per coin."""
        face, lines = self._pays(levels)
        kept, chances = self._kept(face) / self._coins, np.broadcast_to(self._at_reset, face.shape)
        if self._lookahead:
            outcomes = self._lookahead.line_chances
            batches = np.split(kept, range(_LEVELS_AT_ONCE, len(kept), _LEVELS_AT_ONCE))
            chances = np.vstack([self._lookahead.field.choose(outcomes @ some.T)[1].T @ outcomes for some in batches])
        hits = [(chances * (lines == jackpot.line) * (face > 0)).sum(axis=1) for jackpot in self.jackpots]
        return np.transpose(hits), (chances * kept).sum(axis=1)

    def follow(self, meter: int, others: Floats) -> tuple[Life, float]:
        """A meter's life with the others at these levels, and the mean pay over it."""
        jackpot, oldest = self.jackpots[meter], self._oldest[meter]

        def play(ages: Floats | Ints) -> tuple[Floats, Floats]:
            hits, pays = self.play(np.where(np.arange(len(others)) == meter, jackpot.level(ages)[:, None], others))
            return hits[:, meter], pays

        # A span must also end where the meter passes another pay, or a tax's threshold.
        thresholds = self._paytable.money.thresholds_in_coins if self._paytable.money else []
        bends = [*thresholds, *map(Fraction, others), *(pay * self._coins for pay in self._paytable.face_pays())]
        firsts = {1, *(int(age) + step for age in map(jackpot.age_at, bends) if age < oldest for step in (0, 1))}
        ages = np.array(sorted({oldest, *firsts, *(age - 1 for age in firsts if age > 1)}))
        chances, pays = play(ages)
        while len(gaps := np.flatnonzero((np.diff(ages) > 1) & _differ(chances))):
            # Each strategy's pay is a straight line in the meter. Look where those at a gap's two ends cross.
            width = np.diff(ages)[gaps]
            rise = np.diff(self._kept(jackpot.level(ages)))[gaps] / self._coins
            lead = chances[gaps + 1] * rise - np.diff(pays)[gaps]
            with np.errstate(all="ignore"):
                share = np.nan_to_num(lead / (np.diff(chances)[gaps] * rise), nan=0.5, posinf=0.5, neginf=0.5)
            before = ages[gaps] + np.clip(share * width, 0, width - 1).astype(np.int64)
            probes = np.setdiff1d([before, before + 1, ages[gaps] + width // 2 * (np.abs(share - 0.5) >= 0.5)], ages)
            order = np.argsort(np.append(ages, probes))
            ages, chances, pays = (
                np.append(known, new)[order]
                for known, new in zip((ages, chances, pays), (probes, *play(probes)), strict=True)
            )
        is_start = np.append(True, _differ(chances)) | np.isin(ages, list(firsts))
        life = Life(jackpot, ages[is_start], np.maximum(chances[is_start], 1e-12))
        return life, float(life.deals @ play(life.age_moments()[0])[1]) / life.cycle

    def _pays(self, levels: Floats) -> tuple[Floats, Ints]:
        """(cases, categories): the coins that each is paid, and by which line."""
        by_line = np.tile([float(pay * self._coins) for pay in self._paytable.face_pays()], (len(levels), 1))
        by_line[:, [jackpot.line for jackpot in self.jackpots]] = levels
        offers = by_line[:, None] * self._qualifies
        return offers.max(axis=2), offers.argmax(axis=2)

    def _kept(self, coins: Floats) -> Floats:
        if not (self._paytable.is_net and (money := self._paytable.money)):
            return coins
        amounts, places = np.unique(coins, return_inverse=True)
        kept = [float(money.kept(Fraction(amount).limit_denominator(10**6))) for amount in amounts.tolist()]
        return np.array(kept)[places]


class Economy(NamedTuple):
    lives: list[Life]
    rtp: float
    rtp_error: float  # For several meters: all that the others' levels change, which is far more than is left out.


def follow_meters(player: MeterPlayer) -> Economy:
    levels, returns = player.resets, []
    for _ in range(_ROUNDS if len(levels) > 1 else 1):
        followed = [player.follow(meter, levels) for meter in range(len(levels))]
        there = player.play(levels[None])[1][0]
        returns.append(float(there + sum(pay - there for _, pay in followed)))
        lives = [life for life, _ in followed]
        levels = np.array([life.jackpot.level(life.deals @ life.age_moments()[0] / life.cycle) for life in lives])
    return Economy(lives, returns[-1], abs(returns[-1] - returns[0]))


def _differ(chances: Floats) -> Any:
    return np.abs(np.diff(chances)) > 1e-13 * chances[1:]
