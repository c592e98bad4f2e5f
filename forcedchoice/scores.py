"""Respondents' trait scores, and what they say about reliability and ipsativity."""

import json
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from forcedchoice.arrays import Columns, Floats, Integers

# Scores that recover the overall level worse than this explain under a quarter of its variance.
IPSATIVE_BELOW = 0.5
DECIMALS = 5
_ARRAYS = ("values", "errors", "level_errors", "answered")


@dataclass(frozen=True, eq=False)
class Scores:
    """Posterior means and SDs, in SD units of the calibration sample's traits."""

    ids: tuple[str, ...]
    traits: tuple[str, ...]
    values: Floats  # (respondents, traits)
    errors: Floats
    level_errors: Floats  # (respondents,), of the mean across traits
    answered: Integers  # (respondents,): blocks with any answer. With none, the scores are the prior's 0 ± 1.

    @property
    def reliabilities(self) -> Floats:
        return self._reliability(self.values, self.errors)

    @property
    def person_mean_recovery(self) -> float:
        """The expected correlation of the mean score with the mean of the true traits."""
        return float(np.sqrt(self._reliability(self.values.mean(axis=1), self.level_errors)))

    @property
    def ipsative(self) -> bool:
        return len(self.traits) > 1 and self.person_mean_recovery < IPSATIVE_BELOW

    def columns(self) -> Columns:
        """`id`, then `TRAIT` and `TRAIT_se` for each trait."""
        columns: dict[str, tuple[str, ...] | Floats] = {"id": self.ids}
        for trait, values, errors in zip(self.traits, self.values.T, self.errors.T, strict=True):
            columns |= {trait: values.round(DECIMALS) + 0.0, f"{trait}_se": errors.round(DECIMALS)}
        return columns

    def write(self, path: Path) -> None:
        # As JSON, because an array of text would pad every id to the longest.
        names = np.frombuffer(json.dumps([self.ids, self.traits]).encode(), np.uint8)
        np.savez(path, allow_pickle=False, names=names, **{name: getattr(self, name) for name in _ARRAYS})

    @classmethod
    def read(cls, path: Path) -> "Scores":
        with np.load(path) as stored:
            ids, traits = json.loads(stored["names"].tobytes())
            return cls(tuple(ids), tuple(traits), *(stored[name] for name in _ARRAYS))

    def _reliability(self, values: Floats, errors: Floats) -> Floats:
        """Empirical reliability among those who answered anything."""
        variances = values[self.answered > 0].var(axis=0)
        return np.asarray(variances / (variances + np.mean(errors[self.answered > 0] ** 2, axis=0)))
