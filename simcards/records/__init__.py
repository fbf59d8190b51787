"""Records and positions: reading them, and finding deals that fit them."""
