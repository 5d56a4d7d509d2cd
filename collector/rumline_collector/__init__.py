"""Internal: HTTP intake, beacon formats, enrichment, the spool and the shipper."""
