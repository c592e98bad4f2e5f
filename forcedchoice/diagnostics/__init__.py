"""What a fit says about the form, its blocks and its respondents, and how far it can be trusted."""
