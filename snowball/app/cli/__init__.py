"""The `snowball` command: `main` lists the subcommands."""
