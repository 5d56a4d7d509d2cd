"""Playing a scenario in Chromium, and timing it."""
