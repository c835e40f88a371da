"""A report in each of the output formats, and the rules as a manual."""
