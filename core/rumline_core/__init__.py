"""Internal: settings, the event model, statistics and the store."""

VERSION = "0.1.0"
