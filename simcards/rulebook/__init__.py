"""A module for each game's rules, with its bots in `NAME_bots.py` and its sentences in `NAME_narration.py`.

They import only `simcards.plugin` and each other. The catalogue finds them; nothing lists them.
"""
