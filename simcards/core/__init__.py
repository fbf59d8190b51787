"""Cards, random numbers, the contract of a game, and the engine that plays any game."""
