"""Puts statements about a game on trial."""
