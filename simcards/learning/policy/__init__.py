"""The policy network, as rules that are compiled beside a game's own. Nothing here knows any one game."""
