"""Scratch: private worker output, which must never enter a commit."""
