"""`guard skills diff`: what a change does to skills, for the person who reviews it."""
