"""Lighthouse scores from several runs, with intervals."""
