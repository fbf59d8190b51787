"""Errors, files, the cache and what people type. It knows no cards."""
