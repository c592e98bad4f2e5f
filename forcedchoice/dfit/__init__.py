"""Differential functioning of items and tests (DFIT), for rating scales and forced-choice forms."""
