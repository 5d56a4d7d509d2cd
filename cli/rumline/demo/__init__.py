"""A small instrumented mail app, and simulated traffic to look at."""
