"""How well each respondent's answers agree with one another.

The raw statistic is the standardised log likelihood lz at the respondent's own scores. It is not standard
normal: the scores are fitted to the same answers, a ranking's comparisons are dependent, and it is skewed. So
its mean, spread and skew are learnt from simulated respondents, as functions of how much was answered.
"""

import numpy as np
from scipy.special import ndtr, ndtri

from forcedchoice.arrays import Codes, Floats
from forcedchoice.compiling import in_parallel
from forcedchoice.diagnostics.sample import Sample, batches
from forcedchoice.responses import SKIPPED
from forcedchoice.thurstonian.ep.likelihood import Likelihood

FALSE_FLAGS = 0.01
MISFIT_BELOW = float(ndtri(FALSE_FLAGS))
FEWEST_COMPARISONS = 10
FEWEST_SIMULATED, MOST_SIMULATED = 2000, 20_000
TOLERANCE = 2e-2


def person_fit(sample: Sample) -> Floats:
    """Standard normal if the model is true, and low for erratic answers. NaN with too few answers."""
    raw, sizes = _lz(sample, sample.answers)
    simulated, simulated_sizes = _lz(sample, _reference(sample))
    usable = np.isfinite(simulated)
    if usable.sum() < 100:
        return np.full(len(raw), np.nan)
    simulated, simulated_sizes = simulated[usable], simulated_sizes[usable]
    sizes = sizes.clip(simulated_sizes.min(), simulated_sizes.max())

    known, wanted = _terms(simulated_sizes), _terms(sizes)
    centre = np.linalg.lstsq(known, simulated)[0]
    deviations = simulated - known @ centre
    log_spread = np.linalg.lstsq(known, np.log(np.abs(deviations) + 0.5 * deviations.std()))[0]
    scaled = deviations / np.exp(known @ log_spread)
    standard = (raw - wanted @ centre) / np.exp(wanted @ log_spread) / scaled.std()
    # The skew of a sum falls as its standard deviation grows.
    skew = np.sum((scaled / scaled.std()) ** 3 / simulated_sizes) / np.sum(simulated_sizes**-2) / sizes
    return _without_skew(standard, skew.clip(-1.5, -0.01))


def _reference(sample: Sample) -> Codes:
    """Some skip more than they did, so that the rare respondent who answered little has peers too."""
    answers = sample.simulated[: min(max(len(sample.answers), FEWEST_SIMULATED), MOST_SIMULATED)].copy()
    answered = sample.design.answered_blocks(sample.answers).sum(axis=1)
    if (fewest := answered[answered > 0].min()) < 0.8 * answered.max():
        random, thinned = np.random.default_rng([sample.seed, 2]), answers[: len(answers) // 4]
        shares = random.uniform(fewest / answered.max(), 1, (len(thinned), 1))
        thinned *= (random.random((len(thinned), len(sample.design.sizes))) < shares)[:, sample.column_blocks]
    return answers


def _lz(sample: Sample, answers: Codes) -> tuple[Floats, Floats]:
    """Each respondent's lz, and the standard deviation that it was divided by."""
    design, parameters = sample.design, sample.parameters
    means = Likelihood(design, answers).summarise(parameters, lambda posteriors: posteriors.means, TOLERANCE)
    scores = np.concatenate(means)
    errors = np.sqrt(parameters.error_variances[design.column_slots].sum(axis=1))
    weights = (design.trait_weights(parameters) / errors[:, None]).T
    cuts = (parameters.thresholds / errors[:, None]).T.astype(np.float32)

    def sums(rows: slice) -> tuple[Floats, Floats]:
        given, differences = answers[rows], (scores[rows] @ weights).astype(np.float32)
        observed, mean, square, below = np.zeros((4, *given.shape), np.float32)
        for category in range(design.categories):
            above = ndtr(cuts[category] - differences) if category < len(cuts) else np.ones_like(below)
            probability = np.maximum(above - below, 1e-6)
            log, below = np.log(probability), above
            observed += log * (given == category + 1)
            mean += probability * log
            square += probability * log * log
        answered = given != SKIPPED
        variance = np.sum((square - mean**2) * answered, axis=1, dtype=float)
        enough = (answered.sum(axis=1) >= FEWEST_COMPARISONS) & (variance > 1e-3)
        return np.sum(observed - mean * answered, axis=1, dtype=float), np.where(enough, variance, np.nan)

    gaps, variances = map(np.concatenate, zip(*in_parallel(sums, batches(len(answers))), strict=True))
    return gaps / np.sqrt(variances), np.sqrt(variances)


def _terms(sizes: Floats) -> Floats:
    return np.column_stack([np.ones(len(sizes)), sizes, np.log(sizes)])


def _without_skew(standard: Floats, skew: Floats) -> Floats:
    """Wilson and Hilferty's cube root, which makes a gamma variable normal."""
    return np.asarray(6 / skew * (np.cbrt(np.maximum(1 + skew * standard / 2, 0)) - 1) + skew / 6)
