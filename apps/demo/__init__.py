"""A demo project on simulated data, with every page filled."""
