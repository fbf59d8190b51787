"""Verdicts as sentences, and as JSON, text and charts."""
