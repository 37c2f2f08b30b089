"""Boxes (see shortlist.py) that lie along the directions in which prices really move.

A pot raises the prices of four aces and four 5s together, from 100 to 1,000. A plain box around those has a corner
where the aces pay 1,000 and the 5s only 100, and many holds could win there. A thin box along the diagonal has no such
corner, so far fewer are left in it.
"""

from typing import NamedTuple

import numpy as np

from pipeline.runtime.arrays import Bools, Floats

from .shortlist import Box


class Region(NamedTuple):
    """The *main* traits, which come first, get new axes. The first axis is their mean prices, and every row's *place*
    on it is 1. Any other trait stays an axis of its own."""

    axes: Floats  # (main traits, axes)
    inverse: Floats  # (main traits, axes) takes the prices, less their mean, to their places
    box: Box  # Of the places.

    @classmethod
    def around(cls, prices: Floats, gaps: Floats, room: Floats) -> "Region":
        """These prices (rows, traits), each with `room` on both sides. `gaps` says how much each main trait matters.

        The price that matters most gives an axis, with all that moves with it. The next gives one for what is left of
        it, and so on. That is Cholesky's factorisation of their covariance.
        """
        main = len(gaps)
        mean = prices[:, :main].mean(axis=0, dtype=float)
        offsets = prices[:, :main] - mean
        covariance = offsets.T @ offsets / len(prices) + np.diag(room[:main] ** 2)
        varying = np.flatnonzero(variances := covariance.diagonal())
        varying = varying[np.argsort(-(variances * gaps**2)[varying])]
        factor = np.linalg.cholesky((covariance + np.diag(1e-9 * variances))[varying][:, varying])
        axes, inverse = np.zeros((2, main, 1 + len(varying)))
        axes[:, 0], axes[varying, 1:], inverse[varying, 1:] = mean, factor, np.linalg.inv(factor).T
        margins = np.append(room[:main] @ np.abs(inverse), room[main:])
        region = cls(axes, inverse, Box(-margins, margins))
        low, high = Box.around(region.places(prices))
        return region._replace(box=Box(low - margins, high + margins))

    def places(self, prices: Floats) -> Floats:
        """(rows, traits) -> (rows, axes)"""
        main, others = np.hsplit(prices, [len(self.axes)])
        places = (main - self.axes[:, 0]) @ self.inverse
        places[:, 0] = 1
        return np.hstack([places, others])

    def contains(self, prices: Floats) -> Bools:
        """Which rows lie in it. It must have been given some room for every price."""
        return self.box.contains(self.places(prices))

    def along(self, traits: Floats) -> Floats:
        """(outcomes, traits) -> (outcomes, axes). Times a row's places, these give the same worths."""
        main = traits[:, : len(self.axes)] @ self.axes.astype(traits.dtype)
        return main if traits.shape[1] == len(self.axes) else np.hstack([main, traits[:, len(self.axes) :]])
