"""The terminal report of live figures."""
