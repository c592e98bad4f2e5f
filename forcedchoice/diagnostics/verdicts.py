"""What the checks of the model, the blocks, the respondents and Stan's chains found, in plain words."""

from typing import Literal, NamedTuple

import numpy as np
from scipy.special import bdtrc

from forcedchoice.diagnostics.answers import BlockAnswers
from forcedchoice.diagnostics.associations import CLOSE_FIT
from forcedchoice.diagnostics.dashboard import Z_95
from forcedchoice.diagnostics.person_fit import FALSE_FLAGS, FEWEST_COMPARISONS
from forcedchoice.diagnostics.result import Findings
from forcedchoice.diagnostics.sentences import figure
from forcedchoice.errors import listed
from forcedchoice.form import Form
from forcedchoice.stan.report import LARGEST_R_HAT, SMALLEST_ESS, SamplingReport
from forcedchoice.tables.cells import counted

RARE = 0.005


class Verdict(NamedTuple):
    tone: Literal["success", "warning", "danger", "secondary"]
    text: str


def model_fit(findings: Findings) -> Verdict:
    if not (found := findings.associations):
        return Verdict("secondary", "No two blocks have enough varied answers in common to check the model.")
    text = (
        f"SRMSR is {figure(found.srmsr, 3)}, where sampling noise alone would give {figure(found.noise, 3)}."
    )
    if found.verdict == "good":
        return Verdict("success", f"{text} No misfit shows beyond that noise.")
    text += f" The misfit beyond noise, {figure(found.beyond_noise, 3)},"
    if found.verdict == "close":
        return Verdict("success", f"{text} is within the {CLOSE_FIT:.2f} that counts as a close fit.")
    return Verdict(
        "warning",
        f"{text} is over the {CLOSE_FIT:.2f} that counts as a close fit. The blocks share something besides "
        "these traits, so the reliabilities may be too high.",
    )


def dependence(findings: Findings, form: Form) -> Verdict:
    if not (found := findings.associations):
        return Verdict("secondary", "Pairs of blocks cannot be checked.")
    if not found.dependent_pairs:
        return Verdict(
            "success", "No two blocks go together clearly more, or less, than their traits explain."
        )
    worst = found.pairs[0]
    return Verdict(
        "warning",
        f"In {counted(found.dependent_pairs, 'pair')} of blocks the answers go together in a way that the "
        f"traits do not explain, most clearly block {form.blocks[worst.first].name} with "
        f"{form.blocks[worst.second].name}. Look for statements that say the same thing: they count twice.",
    )


def blocks(findings: Findings, form: Form) -> Verdict:
    if names := [form.blocks[index].name for index in findings.misfitting_blocks]:
        return Verdict(
            "warning", f"The answers to these blocks depart from what the model expects: {listed(names)}."
        )
    return Verdict("success", "No block’s answers depart clearly from what the model expects.")


def block(answers: BlockAnswers) -> Verdict:
    gap = f"Observed and expected answers differ by {answers.gap:.1%}"
    if answers.misfits:
        return Verdict("warning", f"{gap}, which is more than chance explains.")
    return Verdict(
        "success", f"{gap}: too little, for {counted(answers.answered, 'answer')}, to call a misfit."
    )


def answer_shares(answers: BlockAnswers) -> str:
    at = int(np.abs(answers.observed - answers.expected).argmax())
    return (
        f"The largest difference is for answer {answers.labels[at]}, which {answers.observed[at]:.1%} gave "
        f"where the model expects {answers.expected[at]:.1%}."
    )


def answer_curves(answers: BlockAnswers) -> str:
    distances = np.abs(answers.observed_curves - answers.expected_curves) / answers.curve_errors
    if not (points := int(np.isfinite(distances).sum())):
        return "Too few answered for any point to be drawn."
    return f"The margins reach the line at {np.sum(distances <= Z_95)} of {counted(points, 'point')}."


def contributions(findings: Findings, form: Form) -> str:
    on = [index for index, answers in enumerate(findings.blocks) if answers]
    lost = findings.contributions[on].mean(axis=1)
    best, worst = (form.blocks[on[at]].name for at in (lost.argmax(), lost.argmin()))
    return (
        f"Switching off block {best} alone would lower the mean reliability by {figure(lost.max(), 4)}, and "
        f"block {worst} by {figure(lost.min(), 4)}. Losses grow as blocks go, so refit to see what several "
        "cost together."
    )


def contribution(findings: Findings, form: Form, index: int) -> str:
    lost = findings.contributions[index]
    rank = 1 + int(np.sum(findings.contributions.mean(axis=1) > lost.mean()))
    return (
        f"It adds most to {form.traits[lost.argmax()]}, whose reliability would fall by "
        f"{figure(lost.max(), 3)} without it. Over all traits it ranks {rank} of {len(form.blocks)}."
    )


def person_fit(findings: Findings) -> Verdict:
    if not findings.checked:
        return Verdict(
            "secondary", f"Person fit needs at least {FEWEST_COMPARISONS} comparisons from a respondent."
        )
    text = (
        f"{findings.misfitting:,} of {counted(findings.checked, 'respondent')} "
        f"({findings.misfitting / findings.checked:.1%}) are flagged as erratic, where chance alone flags "
        f"{FALSE_FLAGS:.0%}."
    )
    # The rate of false flags is itself known only roughly, so an excess must be clear of half as much again.
    if findings.misfitting and bdtrc(findings.misfitting - 1, findings.checked, 1.5 * FALSE_FLAGS) < 0.05:
        return Verdict(
            "warning", f"{text} That is more than chance explains: some may have answered carelessly."
        )
    return Verdict("success", f"{text} That is no sign of widespread carelessness.")


def straight_lining(findings: Findings) -> Verdict:
    if not findings.straight_lining:
        return Verdict("success", "Nobody gave the same answer again and again.")
    text = (
        f"{counted(findings.straight_lining, 'respondent')} gave the same answer to at least "
        f"{findings.run_limit} blocks in a row, or to nearly all."
    )
    if findings.straight_lining > RARE * findings.checked:
        return Verdict("warning", text)
    return Verdict("success", f"{text} That is too few to affect the fit.")


def sampling(report: SamplingReport) -> Verdict:
    if report.warnings:
        return Verdict("warning" if report.converged else "danger", " ".join(report.warnings))
    return Verdict(
        "success",
        f"The {report.chains} chains agree: every R-hat is under {LARGEST_R_HAT}, every effective sample "
        f"size is at least {SMALLEST_ESS}, and no draw diverged.",
    )
