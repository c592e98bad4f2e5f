"""Expectation propagation: each respondent's posterior, marginal likelihood and its gradient."""
