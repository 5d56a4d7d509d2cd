"""A package, so that its service is stopped when its tests are over."""
