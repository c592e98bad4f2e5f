"""Projects, members, accounts and tokens: the one place that decides who sees what."""
