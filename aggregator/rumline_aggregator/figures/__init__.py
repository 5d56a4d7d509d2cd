"""From stored events and rollups to figures."""
