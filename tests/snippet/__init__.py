"""A package, so that its browsers are closed when its tests are over."""
