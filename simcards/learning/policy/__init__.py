"""The bots `learned` and `tips`, as rules that are compiled beside a game's own. Nothing here knows any one game."""
