"""A project's home page: what it holds, and what to do next."""
