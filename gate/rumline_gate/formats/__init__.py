"""Readers of the files that benchmark tools write. Each is of one format, and gives `Result`s."""
