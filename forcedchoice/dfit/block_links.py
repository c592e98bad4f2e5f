"""Block-level DFIT from the two-group fit.

A block that is no anchor has its own parameters in each group. For an anchor they are one Newton step away,
with the other anchors holding the link. Both are linear in the gradient, which gives their sampling error.
"""

from dataclasses import replace
from functools import cached_property

import numpy as np
from scipy.linalg import cho_factor, cho_solve
from scipy.special import ndtr, ndtri
from scipy.stats import qmc

from forcedchoice.arrays import Flags, Floats
from forcedchoice.dfit.indices import Linked, Noise, Units
from forcedchoice.dfit.report import GRID
from forcedchoice.dfit.two_groups import Population, TwoGroups
from forcedchoice.form import Form
from forcedchoice.graded.clusters import Clusters, degrees_of_freedom
from forcedchoice.thurstonian.design import Design
from forcedchoice.thurstonian.ep.likelihood import Likelihood

NODES = 1024
NUDGE = 1e-5
SIMULATED = 4000


def block_design(form: Form, categories: int) -> Design:
    """A statement that is used twice gets parameters in each block, so that DIF in one spares the other."""
    statements = tuple(statement for block in form.blocks for statement in block.statements)
    sizes = np.array([len(block.statements) for block in form.blocks])
    return Design(statements, np.arange(len(statements)), sizes, categories)


def block_units(form: Form, design: Design) -> Units:
    """An answer counts for one statement's trait and against the other's, as each is keyed.

    A comparison thus enters two scores, and dividing by √2 makes the DTF of a lone pair equal its NCDIF.
    """
    by_trait = np.eye(len(design.traits))[design.slot_traits]
    return Units(
        tuple(block.name for block in form.blocks),
        np.full(len(form.blocks), design.categories),
        design.column_starts,
        design.differences @ (by_trait * design.keys[:, None]) / np.sqrt(2),
        design.block_sums @ by_trait > 0,
    )


def _above(blocks: Population, centres: Floats, spreads: Floats | float = 0.0) -> Floats:
    """(columns, thresholds, nodes), given the centre and variance of each difference's trait part."""
    own = blocks.parameters
    sds = np.sqrt(abs(blocks.model.design.differences) @ own.error_variances + spreads)
    return np.asarray(ndtr((centres[:, None] - own.thresholds[:, :, None]) / sds[:, None, None]))


def _weights(blocks: Population) -> Floats:
    return blocks.model.design.trait_weights(blocks.parameters)


def expected_along(blocks: Population, direction: Floats) -> Floats:
    """(columns, GRID): the expected answers of those whose `direction @ traits` is given."""
    weights, covariance = _weights(blocks), blocks.covariance
    shared, variance = weights @ covariance @ direction, direction @ covariance @ direction
    centres = (weights @ blocks.means)[:, None] + np.outer(shared / variance, GRID - direction @ blocks.means)
    spreads = np.sum(weights @ covariance * weights, axis=1) - shared**2 / variance
    return np.asarray(_above(blocks, centres, spreads).sum(axis=1))


class BlockLink:
    """After `link`, `reference` and `focal` are the focal group's people under each group's blocks."""

    reference: Population
    focal: Population
    mean_errors: Floats  # of the focal group's trait means

    def __init__(self, units: Units, groups: TwoGroups, clusters: tuple[Clusters, Clusters] | None) -> None:
        self.units, self.groups, self.clusters = units, groups, clusters
        self.entries = [np.flatnonzero(groups.owners == block) for block in range(len(units.names))]

    def link(self, anchors: Flags) -> Linked:
        groups = self.groups
        free = groups.fit(anchors)
        steps, point = self._freed(free)
        first, self.focal = groups.populations(point)
        count = len(groups.owners)
        self.reference = replace(self.focal, vector=np.r_[first.vector[:count], self.focal.vector[count:]])
        nodes = self.focal.means[:, None] + np.linalg.cholesky(self.focal.covariance) @ self._normals
        above, focal = (_above(blocks, _weights(blocks) @ nodes) for blocks in (self.reference, self.focal))
        expected = above.sum(axis=1)
        return Linked(
            self.units,
            np.full(NODES, 1 / NODES),
            expected,
            focal.sum(axis=1) - expected,
            np.mean((2 * np.arange(above.shape[1]) + 1) @ above - expected**2, axis=1),
            self.focal.means,
            self.focal.sds,
            Noise(
                self._covariance(steps),
                self._jacobians(nodes),
                degrees_of_freedom(*self.clusters) if self.clusters else None,
            ),
        )

    def score_effects(self, flagged: Flags) -> Floats:
        """How much higher the flagged blocks make the focal group score with the reference's key, in SDs."""
        groups, design = self.groups, self.groups.model.design
        if not flagged.any():
            return np.zeros(len(design.traits))
        entries, vector = np.flatnonzero(flagged[groups.owners]), self.reference.vector.copy()
        vector[entries] = self.focal.vector[entries]
        key, scores = groups.populations(groups.point)[0].parameters, []
        for blocks in (self.reference, replace(self.focal, vector=vector)):
            # The same people with the same errors, so that only the blocks differ.
            answers, _ = design.simulate(blocks.folded, SIMULATED, np.random.default_rng(groups.seed))
            scores.append(Likelihood(design, answers).posteriors(key, 1e-2).means)
        return np.asarray((scores[1] - scores[0]).mean(axis=0) / scores[0].std(axis=0))

    @cached_property
    def _normals(self) -> Floats:
        points = qmc.Sobol(self.units.traits.shape[1], seed=self.groups.seed).random(NODES)
        return np.asarray(ndtri(points.clip(1e-6, 1 - 1e-6)).T)

    def _freed(self, free: Flags) -> tuple[Floats, Floats]:
        """The map from the gradient to each block's differences, and the point with every block set free."""
        groups, curvature = self.groups, self.groups.curvature
        inverse = np.zeros_like(curvature)
        inverse[np.ix_(free, free)] = cho_solve(cho_factor(curvature[np.ix_(free, free)]), np.eye(free.sum()))
        self.mean_errors = np.sqrt(np.split(np.diag(inverse)[groups.model.size : groups.offset], 2)[0])
        gradient, point, steps = groups.log_posterior(groups.point)[1], groups.point.copy(), []
        followers = curvature[groups.offset :] @ inverse
        for entries in self.entries:
            own = groups.offset + entries
            if free[own[0]]:
                steps.append(inverse[own])
                continue
            efficient = -followers[entries]
            efficient[np.arange(len(own)), own] = 1
            steps.append(np.asarray(np.linalg.solve(efficient @ curvature[:, own], efficient), float))
            point[own] = steps[-1] @ gradient
            point[entries] += point[own] @ efficient[:, entries]
        return np.vstack(steps), point

    def _covariance(self, steps: Floats) -> Floats:
        """With no DIF the differences are exactly zero, so their priors add nothing."""
        groups = self.groups
        tested = groups.offset + np.arange(len(groups.owners))
        priors = groups.precisions.copy()
        priors[tested] = 0
        if self.clusters:
            pulls = steps @ groups.cluster_gradients(*self.clusters)
            return np.asarray(pulls @ pulls.T + steps * priors @ steps.T)
        return np.asarray(steps @ (groups.curvature + np.diag(priors - groups.precisions)) @ steps.T)

    def _jacobians(self, nodes: Floats) -> list[Floats]:
        """Blocks share no parameter, so one nudge serves them all."""
        common = (self.reference.vector + self.focal.vector) / 2

        def expected(nudged: list[int]) -> Floats:
            blocks = replace(self.focal, vector=common + NUDGE * np.isin(np.arange(len(common)), nudged))
            return np.asarray(_above(blocks, _weights(blocks) @ nodes).sum(axis=1))

        ranks = range(max(map(len, self.entries)))
        moved = np.array([expected([own[rank] for own in self.entries if rank < len(own)]) for rank in ranks])
        slopes = (moved - expected([])) / NUDGE
        return [
            slopes[: len(own), columns] for own, columns in zip(self.entries, self.units.columns, strict=True)
        ]
