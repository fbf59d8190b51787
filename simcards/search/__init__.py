"""The searching bots. They sample *worlds* (determinizations of the hidden cards) and play them out, in any game."""
