"""Chains that advance in short batches.

CmdStan writes every person's traits at every draw, gigabytes for a large sample. So each batch is a run
of its own, from where the last one ended, and its files are deleted once read.
"""

import tempfile
from pathlib import Path
from typing import NamedTuple

import numpy as np
from cmdstanpy import CmdStanModel, disable_logging, write_stan_json

from forcedchoice.arrays import Flags, Floats
from forcedchoice.compiling import cores
from forcedchoice.stan.answers import StanData
from forcedchoice.stan.whitening import DICE_PACE, TRAIT_PACE

# Chains start this many times further out than the fast fit's uncertainty, so that R-hat can tell.
DISPERSION = 1.5
# Stan ends a path where it turns back, which the slowed traits put off. For standard normal parameters a path
# of about this length is best: a longer one lands opposite its start, so the tails fill no faster.
PATH_LENGTH = 3.6
DEEPEST_TREE = 7
VALUES_PER_BATCH = 5_000_000
ANSWERS_PER_BATCH = 20_000_000
LONGEST_BATCH = 125


class Batch(NamedTuple):
    """Every array starts with the axes (chains, draws)."""

    straight: Floats  # `free` as the normal approximation has it, less the mode and before any curving
    free: Floats  # the model's vector, then the coefficients of the loadings' prior
    log_spreads: Floats
    traits: Floats  # (chains, draws, people, traits)
    acceptances: Floats
    divergent: Flags
    leapfrogs: Floats


class Chains:
    def __init__(self, program: Path, data: StanData, count: int, seed: int, folder: Path) -> None:
        self._program = CmdStanModel(exe_file=program)
        self._data, self._folder, self._data_file = dict(data), folder, folder / "data.json"
        write_stan_json(str(self._data_file), data)
        self.root: Floats = data["root"]
        self.path_length = PATH_LENGTH
        self._random = np.random.default_rng(seed)
        coordinates = {
            "free_z": ((data["length"],), DISPERSION),
            "spread_z": ((), DISPERSION),
            "traits_z": ((data["people"], data["traits"]), 1 / TRAIT_PACE),
            "first_dice": ((data["orders"] - data["twins"],), 1 / DICE_PACE),
            "second_dice": ((data["long_orders"] - data["twins"],), 1 / DICE_PACE),
        }
        self._positions = [
            {name: self._random.normal(0, sd, shape) for name, (shape, sd) in coordinates.items()}
            for _ in range(count)
        ]
        sizes = [np.size(values) for values in self._positions[0].values()]
        # The step at which independent normals of these paces are accepted four times in five.
        self.step = float((4 / np.dot(sizes, np.power([1, 1, TRAIT_PACE, DICE_PACE, DICE_PACE], 4))) ** 0.25)
        # Batches are small enough to hold and short enough to show progress, and depend on the data alone.
        per_draw = max((sum(sizes) + sizes[2]) / VALUES_PER_BATCH, data["pulls"].size / ANSWERS_PER_BATCH)
        self.longest_batch = int(np.clip(1 / (count * per_draw), 5, LONGEST_BATCH))

    def whiten(self, root: Floats) -> None:
        """Go on from the same parameter values with another root of their covariance."""
        for position in self._positions:
            position["free_z"] = np.asarray(np.linalg.solve(root, self.root @ position["free_z"]))
        self._data["root"] = self.root = root
        write_stan_json(str(self._data_file), self._data)

    def advance(self, draws: int) -> Batch:
        with tempfile.TemporaryDirectory(dir=self._folder) as output, disable_logging():
            run = self._program.sample(
                self._data_file,
                chains=len(self._positions),
                parallel_chains=min(cores(), len(self._positions)),
                seed=int(self._random.integers(2**31)),
                inits=self._positions,
                iter_warmup=0,
                iter_sampling=draws,
                adapt_engaged=False,
                metric="unit_e",
                step_size=self.step,
                max_treedepth=int(np.clip(round(np.log2(self.path_length / self.step)), 3, DEEPEST_TREE)),
                output_dir=output,
                show_progress=False,
            )
            table = run.draws().swapaxes(0, 1)
        variables = run.metadata.stan_vars | run.metadata.method_vars

        def values(name: str) -> Floats:
            return np.asarray(variables[name].extract_reshape(table))

        # A variable of size zero has no columns, and stays as it is.
        for chain, position in enumerate(self._positions):
            position.update({name: values(name)[chain, -1].copy() for name in position.keys() & variables})
        return Batch(
            values("free_z") @ self.root.T,
            values("free").copy(),
            values("log_spread").copy(),
            values("theta"),
            values("accept_stat__").copy(),
            values("divergent__") > 0,
            values("n_leapfrog__").copy(),
        )
