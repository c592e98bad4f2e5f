"""The Stan engine: warm up from the fast fit, then draw until the chains agree."""

import tempfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from forcedchoice.analysis import Progress, portion, silent
from forcedchoice.arrays import Codes, Floats
from forcedchoice.stan.chains import Batch, Chains
from forcedchoice.stan.diagnostics import diagnose
from forcedchoice.stan.options import SamplingOptions
from forcedchoice.stan.program import compiled_program, stan_data
from forcedchoice.stan.report import SamplingReport
from forcedchoice.stan.tuning import retune, warm_up
from forcedchoice.thurstonian.fast import Estimate
from forcedchoice.thurstonian.model import Model
from forcedchoice.thurstonian.priors import Priors

# Convergence is checked at these multiples of the draws that were asked for, with the share of work shown.
CHECKS = ((1.0, 0.7), (1.5, 0.85), (2.0, 0.92), (3.0, 0.97), (4.0, 1.0))
WARM_UP_SHARE = 0.15


@dataclass(frozen=True, eq=False)
class Sample:
    vectors: Floats  # (draws, model.size), chain after chain
    means: Floats  # (respondents, traits)
    sds: Floats  # (respondents, traits)
    level_sds: Floats  # (respondents,): the posterior SD of a person's mean across traits
    diagnostics: SamplingReport


class _Kept:
    """The parameters' draws, and running sums of the traits and their mean, which are too many to keep."""

    def __init__(self, model: Model, people: int) -> None:
        self.model, self.draws, self.divergences, self.leapfrogs = model, 0, 0, 0.0
        self.vectors: list[Floats] = []
        self.log_spreads: list[Floats] = []
        self.sums, self.squares = np.zeros((2, people, len(model.design.traits) + 1))

    def add(self, batch: Batch) -> None:
        self.draws += batch.free.shape[1]
        self.divergences += int(batch.divergent.sum())
        self.leapfrogs += float(batch.leapfrogs.sum())
        self.vectors.append(batch.free[..., : self.model.size])
        self.log_spreads.append(batch.log_spreads)
        scores = np.concatenate([batch.traits, batch.traits.mean(axis=3, keepdims=True)], axis=3)
        self.sums += scores.sum(axis=(0, 1))
        self.squares += np.square(scores).sum(axis=(0, 1))

    def sample(self, options: SamplingOptions, step: float) -> Sample:
        vectors, spreads = np.concatenate(self.vectors, axis=1), np.exp(np.hstack(self.log_spreads))
        quantities, trace_draws, traces = diagnose(self.model, vectors, spreads)
        report = SamplingReport(
            chains=options.chains,
            warmup=options.warmup,
            draws=self.draws,
            step_size=step,
            leapfrogs=self.leapfrogs / spreads.size,
            divergences=self.divergences,
            quantities=quantities,
            trace_draws=trace_draws,
            traces=traces,
        )
        means = self.sums / spreads.size
        sds = np.sqrt(np.maximum(self.squares - self.sums * means, 0) / (spreads.size - 1))
        return Sample(vectors.reshape(-1, self.model.size), means[:, :-1], sds[:, :-1], sds[:, -1], report)


def sample(
    model: Model,
    priors: Priors,
    answers: Codes,
    estimate: Estimate,
    options: SamplingOptions,
    progress: Progress = silent,
) -> Sample:
    progress(0, "Preparing the Stan program (compiling it takes a few minutes, once)")
    program = compiled_program()
    data = stan_data(model, priors, answers, estimate)
    with tempfile.TemporaryDirectory(prefix="fcweb-stan-") as folder:
        chains = Chains(program, data, options.chains, options.seed, Path(folder))
        warm_up(chains, options, portion(progress, 0, WARM_UP_SHARE))
        kept, shown, reason = _Kept(model, len(answers)), WARM_UP_SHARE, ""
        for multiple, share in CHECKS:
            start, wanted, straight = kept.draws, round(multiple * options.draws), []
            while kept.draws < wanted:
                done = shown + (share - shown) * (kept.draws - start) / (wanted - start)
                progress(done, f"Sampling: {kept.draws:,} of {wanted:,} draws per chain{reason}")
                kept.add(batch := chains.advance(min(chains.longest_batch, wanted - kept.draws)))
                straight.append(batch.straight)
            progress(share, "Checking that the chains agree")
            result = kept.sample(options, chains.step)
            if result.diagnostics.enough or share == 1:
                break
            shown, reason = share, f" (going on, as R-hat is {result.diagnostics.r_hat:.3f})"
            retune(chains, np.hstack(straight), options.acceptance, portion(progress, share, share))
    return result
