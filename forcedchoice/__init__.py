"""Forced-choice psychometrics, with no dependence on the web application."""
