"""Commits: those of a range, of a push, and of every ref."""
