"""Drift: what a change does to skills, and skills that no longer match the lock, their copies or a catalog."""
