"""Pilots of a bank, and the calibrations and explorations made from them."""
