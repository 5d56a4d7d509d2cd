"""Beacon formats. Each reads a request into the one event model, through the same checks."""
