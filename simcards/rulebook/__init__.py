"""The built-in games: `NAME.py` has a game's rules and its narrator, and `NAME_bots.py` its bots.

They import only `simcards.plugin` and each other. The catalogue finds them; nothing lists them.
"""
