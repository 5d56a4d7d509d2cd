"""Deleting stored data, and renaming it, in steps that can be cut off anywhere and run again."""
