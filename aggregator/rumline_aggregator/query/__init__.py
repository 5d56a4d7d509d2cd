"""One query, one planner, and the figures that are read through them."""
