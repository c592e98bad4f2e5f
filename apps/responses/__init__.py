"""Response sets: the answers to a form, uploaded or simulated."""
