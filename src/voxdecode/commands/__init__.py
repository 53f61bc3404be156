"""The subcommands of `voxdecode`, each with `add_arguments` and `main`."""
