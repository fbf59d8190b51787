"""The command line turns flags into calls of the public functions, and prints their results."""
