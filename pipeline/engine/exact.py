"""Arrays of fractions that share one denominator.

A formula that is written for NumPy's floats is exact when it is given these instead, and fifty times as fast as with
arrays of `Fraction`.
"""

import math
from collections.abc import Callable
from fractions import Fraction
from operator import add, matmul, mul
from typing import Any

import numpy as np
from numpy.typing import NDArray

Numbers = Any  # Floats; or where all is exact, an array of Fractions or an `Exact`.


class Exact:
    __array_ufunc__ = None  # NumPy then leaves `array * self` to this class.

    def __init__(self, numerators: NDArray[Any], denominator: int = 1) -> None:
        self.numerators, self.denominator = np.asarray(numerators).astype(object, copy=False), denominator

    @classmethod
    def of(cls, numbers: Any) -> "Exact":
        """From integers or Fractions, alone or in an array."""
        if isinstance(numbers, Exact):
            return numbers
        array = np.asarray(numbers)
        if array.dtype.kind in "biu":
            return cls(array.astype(np.int64))
        denominator = math.lcm(*(number.denominator for number in array.flat))
        numerators = [number.numerator * (denominator // number.denominator) for number in array.flat]
        return cls(np.array(numerators, object).reshape(array.shape), denominator)

    def __len__(self) -> int:
        return len(self.numerators)

    def __getitem__(self, index: Any) -> "Exact":
        return Exact(self.numerators[index], self.denominator)

    def __add__(self, other: Any) -> "Exact":
        other = Exact.of(other)
        common = math.lcm(self.denominator, other.denominator)
        return Exact(add(*(each.numerators * (common // each.denominator) for each in (self, other))), common)

    def __mul__(self, other: Any) -> "Exact":
        return _product(mul, self, other)

    def __matmul__(self, other: Any) -> "Exact":
        return _product(matmul, self, other)

    def __rmatmul__(self, other: Any) -> "Exact":
        return _product(matmul, other, self)

    def __pow__(self, exponent: int) -> "Exact":
        return Exact(self.numerators ** int(exponent), self.denominator ** int(exponent))

    __radd__, __rmul__ = __add__, __mul__

    @property
    def T(self) -> "Exact":  # noqa: N802
        return Exact(self.numerators.T, self.denominator)

    def sum(self, axis: int) -> "Exact":
        return Exact(self.numerators.sum(axis=axis), self.denominator)


def as_array(numbers: Numbers) -> NDArray[Any]:
    """Floats as they are, and an `Exact` as Fractions."""
    if not isinstance(numbers, Exact):
        return np.asarray(numbers)
    return np.asarray(np.frompyfunc(Fraction, 2, 1)(numbers.numerators, numbers.denominator))


def _product(multiply: Callable[[Any, Any], Any], first: Any, second: Any) -> Exact:
    first, second = Exact.of(first), Exact.of(second)
    return Exact(multiply(first.numerators, second.numerators), first.denominator * second.denominator)
