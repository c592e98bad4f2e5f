"""Thurstonian IRT: fit a form's answers, and score new ones."""

from forcedchoice.thurstonian.fitting import RatingFit, check, fit, fit_ratings
from forcedchoice.thurstonian.key import ScoringKey, score, true_key
from forcedchoice.thurstonian.options import FitOptions
from forcedchoice.thurstonian.result import Fit

__all__ = ["Fit", "FitOptions", "RatingFit", "ScoringKey", "check", "fit", "fit_ratings", "score", "true_key"]
