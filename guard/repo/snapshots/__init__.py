"""Snapshots: git's index, a commit, the working tree and a plain folder."""
