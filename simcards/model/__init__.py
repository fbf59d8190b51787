"""Cards, sets, fields, options and the contract of a game."""
