"""How many deals or matches come out, played or stored, and users' questions about them."""
