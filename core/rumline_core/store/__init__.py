"""The ClickHouse store: connection, schema and writes."""
