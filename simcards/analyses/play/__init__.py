"""What a person who plays is shown: the deal as their seat knows it, and afterwards the moves that cost them most."""
