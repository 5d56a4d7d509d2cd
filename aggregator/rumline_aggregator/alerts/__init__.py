"""The Prometheus rules that `rumline rules` prints."""
