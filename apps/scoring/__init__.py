"""Fits frozen as scoring keys with norms, and the people scored with them."""
