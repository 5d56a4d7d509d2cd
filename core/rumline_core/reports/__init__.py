"""What the reports of all commands share.

A command describes its result once, as a `model.Report` of plain text, tables and charts. The other
modules render that for a terminal, Markdown, JUnit XML and HTML, and each does its own escaping.
"""
