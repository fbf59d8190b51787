"""The front end turns the syntax tree of a rule into values and instructions, by partial evaluation."""
