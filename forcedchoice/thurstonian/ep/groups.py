"""The compiled entry point: run expectation propagation on groups of eight respondents."""

import numpy as np

from forcedchoice.arrays import Codes, Floats, Integers
from forcedchoice.compiling import compiled
from forcedchoice.thurstonian.ep.gaussian import Inputs, State
from forcedchoice.thurstonian.ep.gradient import (
    add_moments,
    add_pair_gradient,
    add_ranked_gradient,
    add_threshold_gradient,
)
from forcedchoice.thurstonian.ep.lanes import WIDTH, as_lanes
from forcedchoice.thurstonian.ep.sites import Matches, converge


@compiled
def run_groups(
    inputs: Inputs,
    answers: Codes,  # (groups, columns, WIDTH)
    sites: Floats,  # (groups, 2, columns, WIDTH), updated in place
    tolerance: float,
    log_likelihoods: Floats,  # (groups, WIDTH)
    means: Floats,  # (groups or 1, traits, WIDTH); with 1 it is only scratch
    covariances: Floats,  # (groups or 1, traits, traits, WIDTH)
    gradients: Floats,  # (groups, or 1 for their sum, or 0 for none; statistics; WIDTH)
    part_starts: Integers,  # where each part of `Design.statistics` starts
) -> None:
    columns, slots, traits = answers.shape[1], len(inputs.slopes), means.shape[1]
    by_column = np.zeros((8, columns, WIDTH))
    lanes = as_lanes(by_column)
    matches = Matches(lanes[0], lanes[1], lanes[2], lanes[3], lanes[4], lanes[5])
    within, within_means = as_lanes(np.zeros((slots, 4, WIDTH))), as_lanes(np.zeros((slots, WIDTH)))
    matrices, vectors = as_lanes(np.zeros((2, 4, 4, WIDTH))), as_lanes(np.zeros((2, max(4, traits), WIDTH)))
    for group in range(len(answers)):
        for column in range(columns):
            for lane in range(WIDTH):
                answer = np.uint8(answers[group, column, lane])
                by_column[0, column, lane] = inputs.bounds[column, answer, 0]
                by_column[1, column, lane] = inputs.bounds[column, answer, 1]
        state = State(
            as_lanes(sites[group, 0]),
            as_lanes(sites[group, 1]),
            as_lanes(means[group % len(means)]),
            as_lanes(covariances[group % len(covariances)]),
            lanes[6],
            lanes[7],
            within,
            within_means,
            matrices[0],
            matrices[1],
            vectors[0],
            vectors[1],
        )
        as_lanes(log_likelihoods)[group] = converge(inputs, state, matches, tolerance)
        if len(gradients):
            gradient = gradients[group % len(gradients)]
            by_slope, by_error = as_lanes(gradient), as_lanes(gradient[part_starts[1] :])
            add_pair_gradient(inputs, state, matches, by_slope)
            add_ranked_gradient(inputs, state, by_slope, by_error)
            by_threshold = gradient[part_starts[2] : part_starts[3]]
            add_threshold_gradient(answers[group], by_column[2], by_column[3], by_threshold)
            add_moments(inputs, state, as_lanes(gradient[part_starts[3] :]))
