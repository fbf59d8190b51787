"""Confidence intervals and sequential tests. This package knows nothing of cards."""
