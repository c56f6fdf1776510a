"""AI code review that can be a required check."""

__version__ = "0.1.0"
