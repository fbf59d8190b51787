"""What a change of rules does.

`grid` reads the variants, `playing` plays them, and `comparison` sets each against the first. `findings` and `output`
present the result.
"""
