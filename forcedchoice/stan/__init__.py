"""The Stan engine: draws from the exact posterior of the Thurstonian model."""
