"""The index of the skills on disk, and the library that searches it."""
