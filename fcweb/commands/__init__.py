"""One module per `fcweb` command, each with `add_arguments(parser)` and `run(arguments)`."""
