"""The web application and the `fcweb` command."""
