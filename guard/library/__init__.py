"""The library: searching skills, loading one, and the record of their use."""
