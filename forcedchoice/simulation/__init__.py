"""Simulated respondents."""

from forcedchoice.simulation.answers import Simulation, SimulationOptions, simulate, simulate_key

__all__ = ["Simulation", "SimulationOptions", "simulate", "simulate_key"]
