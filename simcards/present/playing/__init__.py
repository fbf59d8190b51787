"""The screen of `play`."""
