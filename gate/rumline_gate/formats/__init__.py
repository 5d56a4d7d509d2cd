"""Telling which tool wrote a file, and a reader of `Result`s for each tool's format."""
