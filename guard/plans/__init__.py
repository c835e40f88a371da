"""Delegation plans: checking one, and running it within its budget."""
