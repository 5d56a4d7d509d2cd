"""Internal: settings, the event model, statistics and the store."""
