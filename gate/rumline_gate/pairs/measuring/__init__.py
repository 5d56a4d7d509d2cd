"""Building and serving both sides, and taking their samples in pairs."""
