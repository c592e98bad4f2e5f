"""Simulated annealing over forms, in compiled kernels."""
