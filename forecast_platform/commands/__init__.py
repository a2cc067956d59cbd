"""The subcommands of `forecast`. Each imports what it needs when it runs, so `--help` is instant."""
