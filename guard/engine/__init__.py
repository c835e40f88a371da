"""Running the guards on a scope, and judging what they find."""
