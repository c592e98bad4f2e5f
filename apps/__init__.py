"""The Django apps, one per step of the work."""
