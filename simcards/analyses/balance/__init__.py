"""This package measures how even the seats are, for both reports and comparisons."""
