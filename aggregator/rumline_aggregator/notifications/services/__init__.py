"""The services that take messages, each in its own form."""
