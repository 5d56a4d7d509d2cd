"""Grafana Faro's collect payload."""
