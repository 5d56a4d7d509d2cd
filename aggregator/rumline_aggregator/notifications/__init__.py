"""Telling people: destinations, messages, the outbox, mutes and the digest."""
