"""The plain Stan program that the engine is measured against. Its one long run is cached."""

import hashlib
import json
import resource
from pathlib import Path

import numpy as np
from arviz_stats.base.array import array_stats
from cmdstanpy import CmdStanModel

from forcedchoice.stan.toolchain import cache_folder, executable
from forcedchoice.thurstonian.design import Design

SOURCE = Path(__file__).with_suffix(".stan")


def cpu_seconds():
    """Of this process and its finished children."""
    return sum(sum(resource.getrusage(who)[:2]) for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))


def record_file(responses):
    key = hashlib.sha256(SOURCE.read_bytes() + responses.answers.tobytes()).hexdigest()[:16]
    return cache_folder() / f"stan_baseline-{key}.json"


def baseline(form, responses, again=False):
    """CPU seconds, the least bulk ESS of loadings and correlations, and how many traits are mirrored."""
    record = record_file(responses)
    if again or not record.exists():
        design = Design.of_form(form, responses.categories)
        program = CmdStanModel(exe_file=executable(SOURCE))
        started = cpu_seconds()
        run = program.sample(_data(design, responses), chains=1, iter_warmup=1000, iter_sampling=1500, seed=1)
        record.write_text(json.dumps({"seconds": cpu_seconds() - started, **summary(design, run)}))
    return json.loads(record.read_text())


def summary(design, run):
    loadings = run.stan_variable("loadings")
    correlations = run.stan_variable("correlations")[:, *np.tril_indices(len(design.traits), -1)]
    sizes = array_stats.ess(np.hstack([loadings, correlations]).T[:, None], method="bulk")
    directions = np.bincount(design.statement_traits, loadings.mean(axis=0) * design.keys)
    return {"ess": sizes.min(), "mirrored": int(np.sum(directions < 0))}


def _data(design, responses):
    person, pair = np.nonzero(responses.answers)
    first, second = design.slot_statements[design.column_slots].T
    return {
        "people": len(responses.ids),
        "traits": len(design.traits),
        "statements": len(design.statements),
        "pairs": design.columns,
        "categories": design.categories,
        "trait": design.statement_traits + 1,
        "keying": design.keys,
        "first": first + 1,
        "second": second + 1,
        "answers": len(person),
        "person": person + 1,
        "pair": pair + 1,
        "answer": responses.answers[person, pair],
    }
