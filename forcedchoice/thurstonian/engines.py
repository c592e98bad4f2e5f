"""The two engines, which take the same model and priors and give the same things back.

Each calibrates on the respondents marked as `used`, and scores all of them.
"""

from dataclasses import dataclass, replace

from forcedchoice.analysis import Progress, portion
from forcedchoice.arrays import Codes, Flags
from forcedchoice.scores import Scores
from forcedchoice.stan.report import SamplingReport
from forcedchoice.thurstonian.design import Parameters
from forcedchoice.thurstonian.estimates import Reported, report_draws, report_normal
from forcedchoice.thurstonian.fast import estimate
from forcedchoice.thurstonian.key import score_answers
from forcedchoice.thurstonian.model import Model
from forcedchoice.thurstonian.options import FitOptions
from forcedchoice.thurstonian.priors import Priors
from forcedchoice.thurstonian.uncertainty import Allowance, around_draws, around_normal

UNSETTLED = "The estimates did not settle, so do not rely on them. Try Stan, or more respondents."


@dataclass(frozen=True, eq=False)
class Found:
    parameters: Parameters
    nearby: tuple[Parameters, ...]
    allowance: Allowance
    scores: Scores
    values: Reported
    errors: Reported
    converged: bool
    warnings: tuple[str, ...]
    sampling: SamplingReport | None = None


def fast(
    model: Model,
    priors: Priors,
    ids: tuple[str, ...],
    answers: Codes,
    used: Flags,
    options: FitOptions,
    progress: Progress,
) -> Found:
    given = answers[used]
    found = estimate(model, priors, given, options.seed, portion(progress, 0, 0.9), options.posterior)
    progress(0.9, "Scoring")
    if found.draws is None:
        parameters, nearby = around_normal(model, found.vector, found.root, options.seed)
        values, errors = report_normal(model, found.vector, found.root)
    else:
        parameters, nearby = around_draws(model, found.draws)
        values, errors = report_draws(model, found.draws)
    allowance = Allowance.of(model.design, parameters, nearby, given, options.seed)
    scores = score_answers(model.design, parameters, allowance, ids, answers)
    warnings = () if found.converged else (UNSETTLED,)
    return Found(parameters, nearby, allowance, scores, values, errors, found.converged, warnings)


def stan(
    model: Model,
    priors: Priors,
    ids: tuple[str, ...],
    answers: Codes,
    used: Flags,
    options: FitOptions,
    progress: Progress,
) -> Found:
    # cmdstanpy and pandas take a second to import.
    from forcedchoice.stan.sampling import sample

    given = answers[used]
    start = estimate(model, priors, given, options.seed, portion(progress, 0, 0.02))
    priors = replace(priors, bank_people=start.bank_people)
    drawn = sample(model, priors, given, start, options, portion(progress, 0.02, 0.99))
    parameters, nearby = around_draws(model, drawn.vectors)
    allowance = Allowance.of(model.design, parameters, nearby, given, options.seed)
    # The draws score those who were calibrated on, and the key everyone else.
    scores = score_answers(model.design, parameters, allowance, ids, answers)
    scores.values[used], scores.errors[used] = drawn.means, drawn.sds
    scores.level_errors[used] = drawn.level_sds
    values, errors = report_draws(model, drawn.vectors)
    sampling = drawn.diagnostics
    return Found(
        parameters,
        nearby,
        allowance,
        scores,
        values,
        errors,
        sampling.converged,
        tuple(sampling.warnings),
        sampling,
    )
