"""Assemble forms from a bank, and predict how well they will measure. The method is in docs/assembly.md."""

from forcedchoice.assembly.assembling import Assembly, assemble
from forcedchoice.assembly.options import AssemblyOptions
from forcedchoice.assembly.prediction import Prediction, predict
from forcedchoice.assembly.refusal import Impossible
from forcedchoice.assembly.summary import Summary, summarise

__all__ = [
    "Assembly",
    "AssemblyOptions",
    "Impossible",
    "Prediction",
    "Summary",
    "assemble",
    "predict",
    "summarise",
]
