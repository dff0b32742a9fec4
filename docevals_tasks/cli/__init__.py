"""The `docevals` command: one module for each subcommand."""
