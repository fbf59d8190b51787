"""Contests between bots on common random numbers: duels and tournaments."""
