"""A module a game, with its bots beside it in `NAME_bots.py`. The catalogue finds them; nothing lists them."""
