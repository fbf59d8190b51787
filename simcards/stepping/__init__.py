"""Plays games a move at a time from Python, and asks bots about one position."""
