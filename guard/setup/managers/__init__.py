"""The programs and habits by which teams keep their hooks, one to a module."""
