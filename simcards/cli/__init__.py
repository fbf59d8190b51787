"""Flags in, text out. All logic lives below."""
