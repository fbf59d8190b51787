"""A laboratory for card games."""

__version__ = "1.0.0"
