"""The demo's comparisons. No public 360 or honest and faking data was found, so all of it is simulated."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from django.contrib.auth.models import User

from apps.assembly.models import Form
from apps.comparisons import actions
from apps.comparisons.models import Comparison
from apps.fitting.actions import start_fit
from apps.fitting.models import Fit
from apps.jobs.models import Job
from apps.responses.actions import create_response_set
from forcedchoice.dfit import simulation
from forcedchoice.dfit.options import BlockOptions, ImpactOptions, ParameterOptions, ScaleOptions
from forcedchoice.thurstonian import FitOptions, true_key

JOBS = 6
RATEES, ITEMS, PEOPLE = 1000, 10, 400
SOURCES = ("Direct report", "Peer", "Manager")
Finish = Callable[[Callable[[], Job]], int]


def add_comparisons(form: Form, user: User, finish: Finish) -> None:
    random = np.random.default_rng(6)
    _add_raters(form, user, finish, random)
    _add_applicants(form, user, finish, random)


def _add_raters(form: Form, user: User, finish: Finish, random: np.random.Generator) -> None:
    """Managers find two of the items harder to endorse than the other raters do."""
    project, items = form.project, simulation.typical_items(ITEMS, random)
    ratees = np.repeat(np.arange(RATEES), 1 + random.binomial(11, 0.25, RATEES))
    sources = random.choice(SOURCES, len(ratees), p=[0.45, 0.35, 0.2])
    thetas = simulation.rater_traits(ratees, 0.3, random) + 0.2 * (sources == "Peer")
    usual, strict = (
        simulation.rater_answers(own, thetas, ratees, 0.2, np.random.default_rng(1))
        for own in (items, simulation.shifted(items, {2: 0.6, 6: 0.5}))
    )
    answers = np.where((sources == "Manager")[:, None], strict, usual)
    ratings = simulation.as_ratings(answers, ratee=ratees + 1, source=sources)
    rated = actions.create_rating_set(project, user, "Leadership 360 (simulated)", ratings)

    by_source = ScaleOptions(group="source", reference=SOURCES[0], focal=SOURCES[:0:-1], ratee="ratee")
    name = "Leadership 360 by rater source (simulated)"
    comparison = Comparison.objects.get(
        pk=finish(lambda: actions.start_scale(rated, user, by_source, name).job)
    )
    draws = ScaleOptions(ratee="ratee", scale_lengths=(5, 10), draws=4, replications=1000)
    finish(lambda: actions.start_scale(rated, user, draws, "One rater against all raters (simulated)").job)

    contrast = comparison.load().contrasts[0]
    reference, focal = (
        actions.create_parameter_table(project, user, f"{group}s (simulated)", parameters)
        for group, parameters in zip((contrast.reference, contrast.focal), contrast.parameters, strict=True)
    )
    finish(lambda: actions.start_tables(reference, focal, user, ParameterOptions()).job)


def _add_applicants(form: Form, user: User, finish: Finish, random: np.random.Generator) -> None:
    key = true_key(form.load(), form.categories)
    traits, older = simulation.draw_traits(key, PEOPLE, random), random.random(PEOPLE) < 0.4
    traits[:, 0] -= 0.4 * older
    both = simulation.honest_and_faking(key, traits, 1.2, random)
    twice = create_response_set(
        form, user, "Honest and faking (simulated)", both, true_scores=np.vstack([traits, traits])
    )
    faking = BlockOptions(group="condition", reference="honest", faking=True, person="person")
    finish(lambda: actions.start_blocks(twice, user, faking, "Honest against faking (simulated)").job)

    performance = 0.3 * traits[:, 0] + 0.25 * traits[:, 1] + random.standard_normal(PEOPLE)
    extras = {
        "age": tuple(np.where(older, "40 and over", "Under 40").tolist()),
        "performance": tuple(f"{value:.2f}" for value in performance),
    }
    honest = replace(both.keep(np.arange(2 * PEOPLE) < PEOPLE), extras=extras)
    staff = create_response_set(form, user, "Validation study (simulated)", honest, true_scores=traits)
    fit = Fit.objects.get(pk=finish(lambda: start_fit(staff, user, FitOptions()).job))
    weights = dict.fromkeys(key.form.traits[:2], 1.0)
    in_use = ImpactOptions(criteria=("performance",), group="age", weights=weights)
    finish(lambda: actions.start_impact(fit, user, in_use, "Validity and adverse impact (simulated)").job)
