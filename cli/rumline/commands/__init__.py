"""One module for each subcommand. They import their parts lazily, so that --help is instant."""
