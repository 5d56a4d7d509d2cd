"""The verdict as a report, with its charts."""
