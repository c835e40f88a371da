"""Drift: skills that no longer match the lock or their copies."""
