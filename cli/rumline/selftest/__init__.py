"""Adds known delays and errors in a real browser, and checks the figures that come out."""
