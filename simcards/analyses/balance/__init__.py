"""How even the seats are. Reports and comparisons share this."""
