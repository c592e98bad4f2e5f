"""Samejima's graded response model for one rating scale."""
