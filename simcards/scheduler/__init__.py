"""Plays ranges of games, and spreads them over threads or a cluster."""
