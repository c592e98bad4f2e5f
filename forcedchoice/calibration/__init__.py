"""From rating-scale answers to a calibrated bank."""
