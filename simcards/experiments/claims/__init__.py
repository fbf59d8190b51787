"""Puts claims on trial."""
