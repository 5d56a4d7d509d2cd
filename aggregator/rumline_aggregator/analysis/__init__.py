"""Finding the part of the traffic that got worse."""
