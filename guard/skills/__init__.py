"""Skills: their checks, their drift, and their index."""
