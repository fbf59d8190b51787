"""Intervals and sequential tests. It knows no cards."""
