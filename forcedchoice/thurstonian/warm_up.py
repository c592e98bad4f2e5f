"""Compile the engine's kernels."""

import numpy as np

from forcedchoice.bank import Statement
from forcedchoice.form import Block, Form
from forcedchoice.thurstonian.ep.likelihood import Likelihood
from forcedchoice.thurstonian.key import true_key


def warm_up() -> None:
    key = true_key(Form((Block("1", (Statement("a", "A", keying=1), Statement("b", "B", keying=1))),)), 2)
    Likelihood(key.design, np.ones((1, 1), dtype=np.int8)).posteriors(key.parameters)
