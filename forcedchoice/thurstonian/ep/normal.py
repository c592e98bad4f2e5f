"""The normal distribution between two bounds, on lanes, accurate to about 1e-11 far into the tails."""

import math

import numpy as np
from numpy.polynomial import Chebyshev, Polynomial
from scipy.special import erfcx

from forcedchoice.arrays import Floats
from forcedchoice.compiling import inlined
from forcedchoice.thurstonian.ep.lanes import (
    Lanes,
    absolute,
    exponent,
    if_positive,
    maximum,
    nearest_whole,
    power_of_two,
)

LOG_2 = math.log(2)
SQRT_2PI = math.sqrt(2 * math.pi)
# A bound this many SDs below the mean excludes nothing in double precision.
FAR = 10.0
MILLS_CENTRE = 4.0


def _scaled_mills(mapped: Floats) -> Floats:
    x = MILLS_CENTRE * (1 + mapped) / (1 - mapped)
    return np.asarray((x + MILLS_CENTRE) * erfcx(x / math.sqrt(2)) * SQRT_2PI / 2)


_MILLS = tuple(map(float, Chebyshev.interpolate(_scaled_mills, 17).convert(kind=Polynomial).coef))
_EXP = tuple(1 / math.factorial(power) for power in range(12))
_ATANH = tuple(2 / (2 * power + 1) for power in range(8))


@inlined
def _polynomial(coefficients: tuple[float, ...], x: Lanes) -> Lanes:
    """Horner's rule on the even and odd powers apart, which halves the wait for each multiplication."""
    square, even, odd = x * x, coefficients[-2], coefficients[-1]
    for power in range(len(coefficients) - 4, -1, -2):
        even = even * square + coefficients[power]
        odd = odd * square + coefficients[power + 1]
    return even + odd * x


@inlined
def exp(x: Lanes) -> Lanes:
    whole = nearest_whole(x * (1 / LOG_2))
    return _polynomial(_EXP, x - whole * LOG_2) * power_of_two(whole)


@inlined
def log(x: Lanes) -> Lanes:
    whole = exponent(x * math.sqrt(2))
    near_one = x * power_of_two(0.0 - whole)
    ratio = (near_one - 1.0) / (near_one + 1.0)
    return ratio * _polynomial(_ATANH, ratio * ratio) + whole * LOG_2


@inlined
def mills(x: Lanes) -> Lanes:
    """(1 - Φ(x))/φ(x) for x ≥ 0."""
    inverse = 1.0 / (x + MILLS_CENTRE)
    return inverse * _polynomial(_MILLS, (x - MILLS_CENTRE) * inverse)


@inlined
def interval(low: Lanes, high: Lanes) -> tuple[Lanes, Lanes, Lanes, Lanes]:
    """φ(low)/Z and φ(high)/Z for Z = Φ(high) - Φ(low), then the bound nearer the mean and Z/φ of it.

    The interval is mirrored to lie mostly above the mean, and Z is measured in units of the nearer bound's
    density, so that nothing underflows or cancels.
    """
    upward = low + high
    near = maximum(if_positive(upward, low, 0.0 - high), -FAR)
    far = if_positive(upward, high, 0.0 - low)
    fall = exp(maximum(0.5 * (near * near - far * far), -FAR * FAR))
    tail = mills(absolute(near))
    whole = SQRT_2PI * exp(if_positive(near, 0.0, 0.5 * near * near))
    mass = maximum(if_positive(near, tail, whole - tail) - fall * mills(far), 1e-14)
    at_near = 1.0 / mass
    at_far = fall * at_near
    return if_positive(upward, at_near, at_far), if_positive(upward, at_far, at_near), near, mass
