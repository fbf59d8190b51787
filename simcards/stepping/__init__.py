"""Games that are played a move at a time from Python, and queries to bots about one position."""
