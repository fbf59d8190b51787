"""What a change of rules does.

`grid` reads the variants, and `comparison` plays them and sets each against the first. `findings` and `output`
present the result.
"""
