"""Budgets: limits on the figures of pages and audiences, judged with intervals over visitors."""
