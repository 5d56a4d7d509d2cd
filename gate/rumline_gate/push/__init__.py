"""Sending a CI tool's result to the server."""
