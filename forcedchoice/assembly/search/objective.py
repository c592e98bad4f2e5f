"""Kernels that value the forms, and the change that a block makes.

A block's information is a sum over its comparisons of `weight * s s'`, where s holds the first
statement's loading at its trait and minus the second's at its own. Each term changes the error
covariance by a rank-one update.
"""

import math

from forcedchoice.arrays import Floats, Integers
from forcedchoice.assembly.information import mean_information
from forcedchoice.assembly.search.problem import AGREEMENT, DIFFERENCE, PRECISION, Goal
from forcedchoice.compiling import inlined

# How much more of the utilities' information a ranking keeps than a binary pair does, by block size.
RANKING_GAIN = (0.0, 0.0, 1.0, 1.16, 1.26)
# Traits whose error variances lie within about this much of the largest count as weakest too.
SOFTNESS = 0.003
# The cost of the squared difference between a trait's reliability and its mean over parallel forms.
MISMATCH_COST = 100.0


@inlined
def pair_weight(goal: Goal, first: int, second: int) -> float:
    """The population's mean information about the difference of two utilities."""
    first, second = min(first, second), max(first, second)
    if goal.information[first, second] == 0:
        one, other = goal.loading[first], goal.loading[second]
        variance = (
            one**2 + other**2 - 2 * one * other * goal.correlations[goal.trait[first], goal.trait[second]]
        )
        goal.information[first, second] = mean_information(
            goal.thresholds,
            goal.intercept[second] - goal.intercept[first],
            math.sqrt(max(variance, 0.0)),
            math.sqrt(goal.uniqueness[first] + goal.uniqueness[second]),
        )
    return float(goal.information[first, second])


@inlined
def _weight(goal: Goal, row: Integers, first: int, second: int) -> float:
    """Comparisons in a ranking overlap. They are discounted as they would be with the utilities known."""
    if len(row) == 2:
        return pair_weight(goal, first, second)
    precision = 0.0
    for position in range(len(row)):
        precision += 1 / goal.uniqueness[row[position]]
    share = (1 / goal.uniqueness[first] + 1 / goal.uniqueness[second]) / precision
    return float(pair_weight(goal, first, second) * share * RANKING_GAIN[len(row)])


@inlined
def block_gain(goal: Goal, slope: Floats, row: Integers) -> float:
    """A block's worth. For PRECISION it is the tangent, which never underrates a change to one form."""
    gain = 0.0
    for position in range(len(row)):
        for earlier in range(position):
            first, second = row[earlier], row[position]
            if goal.kind == PRECISION:
                one, other = goal.loading[first], goal.loading[second]
                a, b = goal.trait[first], goal.trait[second]
                along = one**2 * slope[a, a] - 2 * one * other * slope[a, b] + other**2 * slope[b, b]
                gain += _weight(goal, row, first, second) * along
            elif goal.kind == DIFFERENCE:
                gain += goal.direction * abs(goal.feature[first] - goal.feature[second])
            elif goal.kind == AGREEMENT:
                gain += goal.agreement[first, second]
    return gain


@inlined
def update(goal: Goal, covariance: Floats, row: Integers, sign: int, scratch: Floats) -> None:
    """Add a block's information to an error covariance, or remove it (Sherman and Morrison)."""
    for position in range(len(row)):
        for earlier in range(position):
            first, second = row[earlier], row[position]
            one, other = goal.loading[first], goal.loading[second]
            a, b = goal.trait[first], goal.trait[second]
            for trait in range(len(scratch)):
                scratch[trait] = one * covariance[a, trait] - other * covariance[b, trait]
            weight = sign * _weight(goal, row, first, second)
            factor = weight / (1 + weight * (one * scratch[a] - other * scratch[b]))
            for trait in range(len(scratch)):
                scaled = factor * scratch[trait]
                for column in range(len(scratch)):
                    covariance[trait, column] -= scaled * scratch[column]


@inlined
def assess(goal: Goal, covariances: Floats, costs: Floats) -> float:
    """The value of (forms, traits, traits). Fills `costs` with each error variance's marginal cost."""
    forms, traits = costs.shape
    value = 0.0
    for form in range(forms):
        largest = mass = 0.0
        for trait in range(traits):
            largest = max(largest, covariances[form, trait, trait])
            value -= goal.trait_weights[trait] * covariances[form, trait, trait]
            costs[form, trait] = goal.trait_weights[trait]
        if goal.weakest_weight:
            for trait in range(traits):
                mass += math.exp((covariances[form, trait, trait] - largest) / SOFTNESS)
            value -= largest + SOFTNESS * math.log(mass)
            for trait in range(traits):
                costs[form, trait] += math.exp((covariances[form, trait, trait] - largest) / SOFTNESS) / mass
        if goal.level_weight:
            for trait in range(traits):
                for column in range(traits):
                    value -= goal.level_weight * covariances[form, trait, column]
    for trait in range(traits if forms > 1 else 0):
        mean = 0.0
        for form in range(forms):
            mean += covariances[form, trait, trait] / forms
        for form in range(forms):
            mismatch = covariances[form, trait, trait] - mean
            value -= MISMATCH_COST * mismatch**2 / traits
            costs[form, trait] += 2 * MISMATCH_COST * mismatch / traits
    return value


@inlined
def find_slopes(goal: Goal, covariances: Floats, costs: Floats, slopes: Floats, scratch: Floats) -> None:
    """The value's derivative with respect to each form's information matrix."""
    forms, traits = costs.shape
    for form in range(forms):
        for trait in range(traits):
            scratch[trait] = 0.0
            for column in range(traits):
                scratch[trait] += covariances[form, trait, column]
        for trait in range(traits):
            for column in range(traits):
                slopes[form, trait, column] = goal.level_weight * scratch[trait] * scratch[column]
            for middle in range(traits):
                scaled = covariances[form, trait, middle] * costs[form, middle]
                for column in range(traits):
                    slopes[form, trait, column] += scaled * covariances[form, middle, column]
