"""Finds and runs the code of plugins. `run.catalog` makes games of what they declare."""
