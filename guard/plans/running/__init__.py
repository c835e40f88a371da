"""Running a plan, and proving what its workers did."""
