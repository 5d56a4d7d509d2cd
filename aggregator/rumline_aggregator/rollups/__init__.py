"""Background work on the store: rollups and retention."""
