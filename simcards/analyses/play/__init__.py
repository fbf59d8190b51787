"""`play` shows a person the deal as their seat knows it, and afterwards the moves that cost them most."""
