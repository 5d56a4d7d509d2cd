"""Which format a file has (`reading.py`), and a reader of `Result`s for each tool's own."""
