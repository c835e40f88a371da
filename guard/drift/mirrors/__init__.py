"""Mirrors: copies of one skill that are kept for several clients."""
