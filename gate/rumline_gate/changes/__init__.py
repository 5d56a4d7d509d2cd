"""Change points across builds: from a table to series, changes, findings and a ledger."""
