"""A package, so that the service which its tests share stops after the last of them."""
