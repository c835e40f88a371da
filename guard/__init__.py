"""Git hooks for teams who work with coding agents."""

__version__ = "0.2.0"
