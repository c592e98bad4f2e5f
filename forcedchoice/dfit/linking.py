"""Stocking-Lord linking of two groups' graded response parameters, and its sampling error."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.optimize import least_squares

from forcedchoice.arrays import Flags, Floats
from forcedchoice.dfit.indices import Linked, Noise, Units
from forcedchoice.graded.items import Items
from forcedchoice.graded.likelihood import normal_weights

LINKING_GRID = np.linspace(-4, 4, 81)
DENSITY_NODES = np.linspace(-6, 6, 481)


@dataclass(frozen=True, eq=False)
class Pair:
    """Two groups, each on its own scale. The roots are (vector, sources), with the same sources of error."""

    units: Units
    reference: Items
    focal: Items
    weights: Floats  # the focal group's density at DENSITY_NODES
    roots: tuple[Floats, Floats] | None
    degrees: float | None = None

    def link(self, anchors: Flags) -> Linked:
        """With no anchors, the groups are taken to be on one scale already."""
        scale, shift = stocking_lord(self.reference, self.focal, anchors) if anchors.any() else (1.0, 0.0)
        present = self.weights > 1e-9
        nodes, weights = scale * DENSITY_NODES[present] + shift, self.weights[present]
        reference = self.reference.expected(nodes)
        return Linked(
            self.units,
            weights,
            reference,
            self.focal.linked(scale, shift).expected(nodes) - reference,
            self.reference.variances(nodes) @ weights,
            np.array([shift]),
            np.array([scale]),
            self._noise(anchors, scale, shift, nodes),
        )

    def _noise(self, anchors: Flags, scale: float, shift: float, nodes: Floats) -> Noise | None:
        if self.roots is None:
            return None
        focal = self.focal.linked(scale, shift)
        common = replace(focal, vector=(focal.vector + self.reference.vector) / 2)
        root = focal.moved(self.roots[1], scale, shift) - self.roots[0]
        if anchors.any():
            # Linking again stretches and shifts the scale until the anchors' summed curves meet.
            is_slope = np.isin(np.arange(len(root)), common.starts)
            moves = common.slopes[common.owners, None] * np.column_stack([is_slope, ~is_slope])
            summed = common.jacobian(LINKING_GRID).T * anchors[common.owners]
            root -= moves @ (np.linalg.pinv(summed @ moves) @ summed @ root)
        jacobians = np.split(common.jacobian(nodes)[:, None], common.starts[1:-1])
        return Noise(root @ root.T, jacobians, self.degrees)


def stocking_lord(reference: Items, focal: Items, anchors: Flags) -> tuple[float, float]:
    """The A and B that bring the focal group's anchors, summed, closest to the reference group's."""
    target = reference.expected(LINKING_GRID)[anchors].sum(axis=0)

    def misfit(constants: Floats) -> Floats:
        own_scale = (LINKING_GRID - constants[1]) / np.exp(constants[0])
        return np.asarray(focal.expected(own_scale)[anchors].sum(axis=0) - target)

    log_scale, shift = least_squares(misfit, np.zeros(2), method="lm", xtol=1e-10, ftol=1e-12).x
    return float(np.exp(log_scale)), float(shift)


def independent(reference: Floats, focal: Floats) -> tuple[Floats, Floats]:
    """Two roots whose errors have nothing in common."""
    return np.hstack([reference, 0 * focal]), np.hstack([0 * reference, focal])


def density_of(scores: Floats | None) -> Floats:
    """Weights at DENSITY_NODES: each score shared between its two nearest nodes, or else a normal curve."""
    if scores is None:
        return normal_weights(DENSITY_NODES)
    count = len(DENSITY_NODES)
    shares, below = np.modf(np.interp(scores, DENSITY_NODES, np.arange(count)).clip(max=count - 1.001))
    lower = below.astype(np.int64)
    return (np.bincount(lower, 1 - shares, count) + np.bincount(lower + 1, shares, count)) / len(scores)
