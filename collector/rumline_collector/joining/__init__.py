"""Faro and OpenTelemetry send a page view in parts. These join them into loads, transitions and vitals."""
