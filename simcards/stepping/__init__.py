"""Games are played here a move at a time from Python, and bots are asked about one position."""
