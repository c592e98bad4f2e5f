"""The figures behind a fit's charts. They do not grow with the respondents, so pages stay quick."""

from typing import Literal

import numpy as np
from scipy.special import ndtr

from forcedchoice.arrays import Floats
from forcedchoice.compiling import single_threaded_algebra
from forcedchoice.diagnostics.result import Respondents
from forcedchoice.storage import Stored, StoredFloats
from forcedchoice.thurstonian import Fit

DASHBOARD_FILE = "dashboard.json"
POINTS = 500
Z_95 = 1.96
PERSON_FIT_EDGES = np.linspace(-6, 4, 41)


class Truth(Stored):
    """How the scores of simulated respondents compare with the traits that made their answers."""

    reliabilities: StoredFloats  # (traits,): the squared correlations of scores and true scores
    classical_reliabilities: StoredFloats
    coverage: float  # of the 95% intervals
    recovery: float
    correlations: StoredFloats  # (traits, traits)
    levels: StoredFloats  # of the respondents shown


class Dashboard(Stored):
    """Of those who answered anything."""

    version: Literal[1] = 1
    traits: tuple[str, ...]
    reliabilities: StoredFloats  # (traits,)
    typical_errors: StoredFloats  # (traits,): medians
    curve_scores: StoredFloats  # (groups, traits): the median score of groups from low to high
    curve_errors: StoredFloats  # and their median standard error
    recovery: float
    ipsative: bool
    correlations: StoredFloats  # (traits, traits): the model's estimates
    score_correlations: StoredFloats
    classical_correlations: StoredFloats
    classical_agreement: StoredFloats  # (traits,): the correlation of classical scores with the model's
    scores: StoredFloats  # (shown, traits), for an even selection of the respondents
    classical: StoredFloats
    level_errors: StoredFloats  # (shown,)
    person_fit_counts: StoredFloats  # between PERSON_FIT_EDGES; the end bins hold all beyond
    truth: Truth | None

    @property
    def ipsative_correlation(self) -> float:
        return -1 / (len(self.traits) - 1)

    def summary(self) -> dict[str, object]:
        if not (truth := self.truth):
            return {}
        reliabilities = np.nan_to_num(truth.reliabilities).round(4).tolist()
        return {
            "true_reliability": dict(zip(self.traits, reliabilities, strict=True)),
            "true_person_mean_recovery": round(truth.recovery, 4),
            "coverage": round(truth.coverage, 4),
        }


@single_threaded_algebra()
def dashboard_of(fit: Fit, respondents: Respondents, true_scores: Floats | None = None) -> Dashboard:
    scores, answering = fit.scores, fit.scores.answered > 0
    values, errors, classical = (
        each[answering] for each in (scores.values, scores.errors, respondents.classical)
    )
    shown = np.linspace(0, len(values) - 1, min(POINTS, len(values))).astype(int)
    truth = None
    if true_scores is not None:
        true = true_scores[answering]
        truth = Truth(
            reliabilities=agreement(values, true) ** 2,
            classical_reliabilities=agreement(classical, true) ** 2,
            coverage=float(np.mean(np.abs(values - true) <= Z_95 * errors)),
            recovery=float(np.nan_to_num(agreement(values.mean(axis=1), true.mean(axis=1)))),
            correlations=_correlations(true),
            levels=true[shown].mean(axis=1).round(3),
        )
    curve_scores, curve_errors = _error_curves(values, errors)
    person_fit = respondents.person_fit[np.isfinite(respondents.person_fit)]
    return Dashboard(
        traits=scores.traits,
        reliabilities=scores.reliabilities,
        typical_errors=np.median(errors, axis=0),
        curve_scores=curve_scores,
        curve_errors=curve_errors,
        recovery=scores.person_mean_recovery,
        ipsative=scores.ipsative,
        correlations=fit.record.values.correlations,
        score_correlations=_correlations(values),
        classical_correlations=_correlations(classical),
        classical_agreement=agreement(values, classical),
        scores=values[shown].round(3),
        classical=classical[shown].round(3),
        level_errors=scores.level_errors[answering][shown].round(3),
        person_fit_counts=np.histogram(person_fit.clip(*PERSON_FIT_EDGES[[0, -1]]), PERSON_FIT_EDGES)[0],
        truth=truth,
    )


def agreement(first: Floats, second: Floats) -> Floats:
    """The correlation of each column with its counterpart; NaN where either never varies."""
    return np.asarray(np.mean(_standardised(first) * _standardised(second), axis=0))


def between_traits(correlations: Floats) -> Floats:
    return correlations[np.triu_indices(len(correlations), 1)]


def _correlations(scores: Floats) -> Floats:
    standard = _standardised(scores)
    return standard.T @ standard / len(scores)


def _standardised(scores: Floats) -> Floats:
    sds = scores.std(axis=0)
    return np.asarray((scores - scores.mean(axis=0)) / np.where(sds > 1e-9, sds, np.nan))


def _error_curves(values: Floats, errors: Floats) -> tuple[Floats, Floats]:
    """The groups are about equally wide in score, and hold at least five respondents each."""
    ends = np.unique((ndtr(np.linspace(-2.4, 2.4, 13)) * len(values)).astype(int) // 5 * 5)
    groups = np.split(np.argsort(values, axis=0), ends[(ends >= 5) & (ends <= len(values) - 5)])
    scores, sizes = (
        np.array([np.median(np.take_along_axis(source, rows, axis=0), axis=0) for rows in groups])
        for source in (values, errors)
    )
    return scores.round(3), sizes.round(3)
