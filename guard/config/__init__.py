"""`.guard.yaml`: what it says, and how it is loaded."""
