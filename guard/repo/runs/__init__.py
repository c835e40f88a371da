"""The git that a run of a plan needs. It leaves the user's index, refs and objects alone."""
