"""OTLP over HTTP, as JSON or protobuf."""
