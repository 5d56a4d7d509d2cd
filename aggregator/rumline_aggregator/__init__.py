"""Internal: queries, rollups, the Prometheus exporter, the API and the built-in page."""
