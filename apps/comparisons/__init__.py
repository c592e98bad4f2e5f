"""DFIT comparisons, the graded response model, and scores in use."""
