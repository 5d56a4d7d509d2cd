"""Watching every app for trouble, and telling somebody."""
