"""Change points that stay put: a forward-only scan on ranks. `detector.find_changes` is the way in."""
