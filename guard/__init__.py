"""Git hooks for teams who work with coding agents."""

__version__ = "0.1.0"
