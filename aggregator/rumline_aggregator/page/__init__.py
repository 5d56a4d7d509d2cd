"""The built-in page on the admin port."""
