"""All of a fit's diagnostics, and their tables."""

from dataclasses import dataclass, fields
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

import numpy as np

from forcedchoice.analysis import Progress, silent
from forcedchoice.arrays import Columns, Flags, Floats, Integers
from forcedchoice.compiling import single_threaded_algebra
from forcedchoice.diagnostics.answers import BlockAnswers, block_answers
from forcedchoice.diagnostics.associations import Associations, associations
from forcedchoice.diagnostics.classical import classical_scores
from forcedchoice.diagnostics.contributions import contributions
from forcedchoice.diagnostics.implied import implied_by
from forcedchoice.diagnostics.person_fit import MISFIT_BELOW, person_fit
from forcedchoice.diagnostics.sample import Sample
from forcedchoice.diagnostics.straight_lining import straight_lining
from forcedchoice.form import Form
from forcedchoice.responses import Responses
from forcedchoice.scores import DECIMALS, Scores
from forcedchoice.storage import Stored, StoredFloats
from forcedchoice.thurstonian import Fit

FINDINGS_FILE, RESPONDENTS_FILE = "diagnostics.json", "respondents.npz"


class Findings(Stored):
    """The diagnostics that do not grow with the respondents."""

    version: Literal[1] = 1
    associations: Associations | None
    blocks: tuple[BlockAnswers | None, ...]
    contributions: StoredFloats  # (blocks, traits)
    checked: int  # respondents who answered enough for a person fit
    misfitting: int
    straight_lining: int
    flagged: int  # for either
    run_limit: int

    @property
    def misfitting_blocks(self) -> list[int]:
        return [index for index, block in enumerate(self.blocks) if block and block.misfits]

    def summary(self) -> dict[str, Any]:
        found = self.associations
        figures = ("srmsr", "noise", "noise_limit", "beyond_noise")
        return {
            "srmsr": found and round(found.srmsr, 4),
            "model_fit": {
                **{name: found and round(getattr(found, name), 4) for name in figures},
                "verdict": found and found.verdict,
                "dependent_pairs": found.dependent_pairs if found else 0,
                "misfitting_blocks": len(self.misfitting_blocks),
            },
            "flagged_respondents": {
                "misfit": self.misfitting,
                "straight_lining": self.straight_lining,
                "either": self.flagged,
            },
        }

    def block_columns(self, form: Form, switched_off: tuple[str, ...]) -> Columns:
        names, found = [block.name for block in form.blocks], self.associations
        partners = found.partners if found else ((),) * len(names)
        return {
            "block": names,
            "items": [", ".join(one.item for one in block.statements) for block in form.blocks],
            "answered": [block.answered if block else 0 for block in self.blocks],
            "contribution": self.contributions.mean(axis=1).round(DECIMALS),
            "srmsr": found.by_block.round(DECIMALS) if found else [None] * len(names),
            "answer_gap": [block and round(block.gap, DECIMALS) for block in self.blocks],
            "answer_p": [block and float(f"{block.p:.3g}") for block in self.blocks],
            "misfit": [int(bool(block and block.misfits)) for block in self.blocks],
            "dependent_on": [", ".join(names[other] for other in others) for others in partners],
            "switched_off": [int(name in switched_off) for name in names],
            **{
                f"{trait}_contribution": lost.round(DECIMALS)
                for trait, lost in zip(form.traits, self.contributions.T, strict=True)
            },
        }

    def residual_columns(self, form: Form) -> Columns:
        pairs = self.associations.pairs if self.associations else ()
        compared = [[f"{high.item} over {low.item}" for low, high in pair.compared(form)] for pair in pairs]
        return {
            "block_1": [form.blocks[pair.first].name for pair in pairs],
            "block_2": [form.blocks[pair.second].name for pair in pairs],
            "comparison_1": [first for first, _ in compared],
            "comparison_2": [second for _, second in compared],
            **{
                name: [round(getattr(pair, name), DECIMALS) for pair in pairs]
                for name in ("observed", "expected", "residual", "z")
            },
            "dependent": [int(pair.dependent) for pair in pairs],
        }


@dataclass(frozen=True, eq=False)
class Respondents:
    """In the order of the fit's scores."""

    person_fit: Floats
    longest_runs: Integers
    same_shares: Floats
    straight_lining: Flags
    classical: Floats  # (respondents, traits)

    @cached_property
    def misfit(self) -> Flags:
        return self.person_fit < MISFIT_BELOW

    @property
    def flagged(self) -> Flags:
        return self.misfit | self.straight_lining

    def columns(self, scores: Scores) -> Columns:
        return {
            "id": scores.ids,
            "answered": scores.answered,
            "person_fit": self.person_fit.round(3),
            "misfit": self.misfit.astype(int),
            "longest_run": self.longest_runs,
            "same_answer_share": self.same_shares.round(3),
            "straight_lining": self.straight_lining.astype(int),
            **{
                f"{trait}_classical": points.round(3) + 0.0
                for trait, points in zip(scores.traits, self.classical.T, strict=True)
            },
        }

    def write(self, path: Path) -> None:
        np.savez(path, **{field.name: getattr(self, field.name) for field in fields(self)})

    @classmethod
    def read(cls, path: Path) -> "Respondents":
        with np.load(path) as stored:
            return cls(**stored)


@dataclass(frozen=True, eq=False)
class Diagnosis:
    findings: Findings
    respondents: Respondents

    def save(self, folder: Path) -> None:
        self.findings.write(folder / FINDINGS_FILE)
        self.respondents.write(folder / RESPONDENTS_FILE)


@single_threaded_algebra()
def diagnose(fit: Fit, responses: Responses, progress: Progress = silent) -> Diagnosis:
    """`fit` comes straight from the engine, and `responses` are the ones it was given."""
    key, options = fit.key, fit.record.options
    answers = key.answers(responses.without(options.exclude_ids))
    progress(0, "Checking the model's fit")
    sample = Sample.of(key.design, key.parameters, answers, options.seed)
    implied = implied_by(key.design, key.parameters)
    between, within = associations(sample, implied, fit.nearby), block_answers(sample, implied)
    progress(0.5, "Checking the respondents")
    lines = straight_lining(sample)
    respondents = Respondents(
        person_fit(sample),
        lines.longest_runs,
        lines.same_shares,
        lines.flagged,
        classical_scores(key.design, answers),
    )
    findings = Findings(
        associations=between,
        blocks=within,
        contributions=contributions(sample),
        checked=np.isfinite(respondents.person_fit).sum(),
        misfitting=respondents.misfit.sum(),
        straight_lining=lines.flagged.sum(),
        flagged=respondents.flagged.sum(),
        run_limit=lines.run_limit,
    )
    return Diagnosis(findings, respondents)
