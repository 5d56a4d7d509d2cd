"""Internal: the CI tools, which need no server."""
