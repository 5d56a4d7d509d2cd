"""Internal: settings, the event model, statistics and the store."""

VERSION = "0.2.0"
