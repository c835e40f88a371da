"""The index: what is on disk, kept searchable in SQLite."""
