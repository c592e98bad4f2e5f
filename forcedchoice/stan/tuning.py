"""Warm-up. The fast fit already stands in for a metric, so the chains only correct what it missed."""

import numpy as np
from scipy.special import ndtri

from forcedchoice.analysis import Progress, portion
from forcedchoice.arrays import Floats
from forcedchoice.stan.chains import Chains
from forcedchoice.stan.options import SamplingOptions

FIRST_BATCH = 5
# The iterations that it takes to find the step size again after a change.
SETTLING = 20
# A parameter whose draws spread this many times wider than expected, and one whose neighbouring draws
# correlate this highly, is holding the chains back.
TOO_WIDE = 1.3
TOO_SLOW = 0.8
MOST_STRETCHES = 30


def warm_up(chains: Chains, options: SamplingOptions, progress: Progress) -> None:
    half = (options.warmup - SETTLING) // 2
    share = half / options.warmup
    early = _tune_step(chains, half, options.acceptance, portion(progress, 0, share))
    chains.whiten(widened(chains.root, early[:, half // 5 :]))
    later = _tune_step(chains, half, options.acceptance, portion(progress, share, 2 * share))
    retune(chains, later, options.acceptance, portion(progress, 2 * share, 1))


def retune(chains: Chains, straight: Floats, acceptance: float, progress: Progress) -> None:
    """Fit the chains to what these (chains, draws, length) draws have shown."""
    moves = np.mean(np.diff(straight, axis=1) ** 2, axis=(0, 1))
    if np.any(moves < 2 * (1 - TOO_SLOW) * straight.var(axis=(0, 1))):
        chains.path_length *= 2
    chains.whiten(widened(chains.root, straight))
    _tune_step(chains, SETTLING, acceptance, progress)


def widened(root: Floats, straight: Floats) -> Floats:
    """The root of the covariance, stretched along the ridges that the draws followed beyond its reach.

    There are too few draws to learn a whole covariance. Each stretch takes one parameter's SD, and the
    others' regression on it, from the draws, and keeps their covariance given that parameter.
    """
    draws = np.concatenate(straight - straight.mean(axis=(0, 1)))
    sds, whitened = draws.std(axis=0), np.linalg.solve(root, draws.T).T
    for _ in range(MOST_STRETCHES):
        ratios = sds / np.linalg.norm(root, axis=1)
        if ratios[worst := ratios.argmax()] < TOO_WIDE:
            break
        axis = root[worst] / np.linalg.norm(root[worst])
        along = whitened @ axis / ratios[worst]
        across = whitened.T @ along / len(draws) - ratios[worst] * axis
        # Shrunk by the share of its length that sampling error explains, if half the draws count.
        across *= 1 - min(2 * len(root) / len(draws) / (across @ across), 1)
        change = across + (ratios[worst] - 1) * axis
        root = root + np.outer(root @ change, axis)
        whitened -= np.outer(along, change)
    return root.round(7)


def _tune_step(chains: Chains, iterations: int, acceptance: float, progress: Progress) -> Floats:
    """Returns the draws on the way, as `Batch.straight`."""
    done, seen = 0, []
    while done < iterations:
        progress(done / iterations, "Warming up")
        length = min(max(done, FIRST_BATCH), chains.longest_batch, iterations - done)
        batch = chains.advance(length)
        done += length
        # In many dimensions the acceptance rate is 2 Φ(-c step²). The worst chain counts extra.
        rates = batch.acceptances.mean(axis=1)
        rate = np.clip(0.7 * rates.mean() + 0.3 * rates.min(), 0.01, 0.99)
        change = np.clip(np.sqrt(ndtri(acceptance / 2) / ndtri(rate / 2)), 0.5, 1.2)
        chains.step *= float(change ** min(1.5 * length / done, 1))
        seen.append(batch.straight)
    return np.hstack(seen)
