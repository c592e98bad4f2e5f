"""Item banks: statements, trait correlations and desirability ratings."""
