"""Sampled worlds, playouts and trees. It knows no game."""
