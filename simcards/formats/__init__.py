"""Records, positions, expressions, claims files and stored runs: read, check and write."""
