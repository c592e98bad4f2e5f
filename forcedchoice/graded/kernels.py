"""The loops over respondents. Tables are indexed by the answer, and row 0 serves a skipped one."""

import numpy as np

from forcedchoice.arrays import Codes, Floats, Integers
from forcedchoice.compiling import compiled

RESCALE_EVERY = 8


@compiled
def posterior_weights(answers: Codes, chances: Floats, prior: Floats) -> tuple[float, Floats]:
    """The log likelihood, and (people, nodes) posteriors. `chances` is (items, 1 + categories, nodes)."""
    people, items = answers.shape
    weights, log_likelihood = np.empty((people, len(prior))), 0.0
    for person in range(people):
        row = weights[person]
        for node in range(len(row)):
            row[node] = prior[node]
        for item in range(items):
            given = chances[item, answers[person, item]]
            for node in range(len(row)):
                row[node] *= given[node]
            if (items - 1 - item) % RESCALE_EVERY == 0:
                total = row.sum()
                log_likelihood += np.log(total)
                for node in range(len(row)):
                    row[node] *= 1 / total
    return log_likelihood, weights


@compiled
def person_gradients(answers: Codes, weights: Floats, scores: Floats, places: Integers, size: int) -> Floats:
    """(people, size). An answer's chance depends on three parameters, which stand at `places`.

    `scores` is (items, 1 + categories, 3, nodes): the gradient of the log chance in them.
    """
    gradients = np.zeros((len(answers), size))
    for person in range(len(answers)):
        for item in range(answers.shape[1]):
            answer = answers[person, item]
            own, first, second, third = scores[item, answer], 0.0, 0.0, 0.0
            for node in range(weights.shape[1]):
                weight = weights[person, node]
                first += weight * own[0, node]
                second += weight * own[1, node]
                third += weight * own[2, node]
            gradients[person, places[item, answer, 0]] += first
            gradients[person, places[item, answer, 1]] += second
            gradients[person, places[item, answer, 2]] += third
    return gradients


@compiled
def joint_counts(answers: Codes, weights: Floats, item: int, rows: int) -> Floats:
    """(rows, items from `item` on, rows, nodes): the posterior mass of each pair of answers."""
    counts = np.zeros((rows, answers.shape[1] - item, rows, weights.shape[1]))
    for person in range(len(answers)):
        row, own = weights[person], counts[answers[person, item]]
        for other in range(item, answers.shape[1]):
            cell = own[other - item, answers[person, other]]
            for node in range(len(row)):
                cell[node] += row[node]
    return counts


@compiled
def add_score_products(counts: Floats, scores: Floats, places: Integers, item: int, total: Floats) -> None:
    """Adds the expected products of this item's scores with those of each later item."""
    for answer in range(1, len(counts)):
        for other in range(item + 1, len(scores)):
            for reply in range(1, len(counts)):
                cell, theirs = counts[answer, other - item, reply], scores[other, reply]
                for part in range(3):
                    own, first, second, third = scores[item, answer, part], 0.0, 0.0, 0.0
                    for node in range(len(cell)):
                        weight = cell[node] * own[node]
                        first += weight * theirs[0, node]
                        second += weight * theirs[1, node]
                        third += weight * theirs[2, node]
                    row = total[places[item, answer, part]]
                    row[places[other, reply, 0]] += first
                    row[places[other, reply, 1]] += second
                    row[places[other, reply, 2]] += third
