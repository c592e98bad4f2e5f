"""Simulated respondents."""

from forcedchoice.simulation.answers import Simulation, SimulationOptions, simulate, simulate_key
from forcedchoice.simulation.forms import random_form

__all__ = ["Simulation", "SimulationOptions", "random_form", "simulate", "simulate_key"]
