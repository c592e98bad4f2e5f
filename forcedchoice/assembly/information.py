"""Fisher information that one answer carries about the means of a block's utilities."""

import math
from functools import cache
from statistics import NormalDist

import numpy as np

from forcedchoice.arrays import Floats
from forcedchoice.compiling import compiled

ERROR_POINTS = 1024


@compiled
def answer_information(thresholds: Floats, mean: float, error: float) -> float:
    """About the mean of a normal difference, from the interval between `thresholds` that it falls in."""
    total = below = density_below = 0.0
    for index in range(len(thresholds) + 1):
        above, density = 1.0, 0.0
        if index < len(thresholds):
            z = (thresholds[index] - mean) / error
            above = 0.5 * math.erfc(-z / math.sqrt(2))
            density = math.exp(-0.5 * z * z) / math.sqrt(2 * math.pi)
        if above - below > 1e-12:
            total += (density - density_below) ** 2 / (above - below)
        below, density_below = above, density
    return total / error**2


@compiled
def mean_information(thresholds: Floats, mean: float, spread: float, error: float) -> float:
    """`answer_information` averaged over people, whose expected differences are N(mean, spread²).

    The trapezoid rule, with a step that resolves both the population and the narrower answer curves.
    """
    step = max(0.05, 1 / math.sqrt(0.8 + (spread / error) ** 2))
    reach = int(4.5 / step)
    total = mass = 0.0
    for node in range(-reach, reach + 1):
        weight = math.exp(-0.5 * (node * step) ** 2)
        total += weight * answer_information(thresholds, mean + spread * node * step, error)
        mass += weight
    return total / mass


@compiled
def pair_information(means: Floats, uniquenesses: Floats, thresholds: Floats) -> Floats:
    """(people, 2, 2), from each person's expected utilities `means`, which is (people, 2)."""
    information = np.empty((len(means), 2, 2))
    error = math.sqrt(uniquenesses[0] + uniquenesses[1])
    for person in range(len(means)):
        amount = answer_information(thresholds, means[person, 1] - means[person, 0], error)
        information[person, 0, 0] = information[person, 1, 1] = amount
        information[person, 0, 1] = information[person, 1, 0] = -amount
    return information


@compiled
def ranking_information(means: Floats, uniquenesses: Floats, errors: Floats) -> Floats:
    """(people, size, size) for a full ranking, integrated over the standard normal points `errors`.

    A ranking's score is the mean, over the errors that give that ranking, of the score that the utilities
    themselves would have. The information is the variance of that mean, so the comparisons within a
    block are never counted as independent.
    """
    people, size = means.shape
    noise, scores = np.empty((len(errors), size)), np.empty((len(errors), size))
    precision = np.sum(1 / uniquenesses)
    for point in range(len(errors)):
        common = 0.0
        for place in range(size):
            noise[point, place] = errors[point, place] * math.sqrt(uniquenesses[place])
            common += noise[point, place] / uniquenesses[place] / precision
        # A shift of all utilities changes no ranking, so that part of the score is exactly zero.
        for place in range(size):
            scores[point, place] = (noise[point, place] - common) / uniquenesses[place]
    information = np.zeros((people, size, size))
    for person in range(people):
        counts, sums = np.zeros(64), np.zeros((64, size))
        for point in range(len(errors)):
            ranking = 0
            for second in range(size):
                utility = means[person, second] + noise[point, second]
                for first in range(second):
                    ranking = 2 * ranking + int(means[person, first] + noise[point, first] > utility)
            counts[ranking] += 1
            for place in range(size):
                sums[ranking, place] += scores[point, place]
        for ranking in range(64):
            if counts[ranking]:
                for row in range(size):
                    for column in range(size):
                        product = sums[ranking, row] * sums[ranking, column]
                        information[person, row, column] += product / (counts[ranking] * len(errors))
    return information


def block_information(means: Floats, uniquenesses: Floats, thresholds: Floats) -> Floats:
    if len(uniquenesses) == 2:
        return pair_information(means, uniquenesses, thresholds)
    return ranking_information(means, uniquenesses, _error_points())


@cache
def _error_points() -> Floats:
    """A Hammersley set in four dimensions. Importing SciPy's would take longer than a prediction."""
    numbers = np.arange(ERROR_POINTS)
    quantiles = np.array([NormalDist().inv_cdf((number + 0.5) / ERROR_POINTS) for number in numbers])
    columns = [quantiles]
    for base in (2, 3, 5):
        mirrored = sum(numbers // base**digit % base / base ** (digit + 1) for digit in range(10))
        columns.append(quantiles[np.argsort(np.argsort(mirrored))])
    return np.column_stack(columns)
