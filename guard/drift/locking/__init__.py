"""`guard.lock`: its format, its pins, and the check against it."""
