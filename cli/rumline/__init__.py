"""Rumline's public Python API. The rumline_* packages are internal."""
