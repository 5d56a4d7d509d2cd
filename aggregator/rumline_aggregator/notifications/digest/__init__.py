"""The digest: a range of time against the one before it, for a lead to forward."""
