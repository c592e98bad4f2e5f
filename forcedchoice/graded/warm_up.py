"""Compiles the kernels of the graded response model."""

import numpy as np

from forcedchoice.graded.fitting import NODES
from forcedchoice.graded.items import Items
from forcedchoice.graded.likelihood import Likelihood


def warm_up() -> None:
    Likelihood(Items.from_table(np.ones(3), np.zeros((3, 1))), np.ones((2, 3), np.int8), NODES).derivatives()
