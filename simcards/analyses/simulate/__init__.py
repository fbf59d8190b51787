"""What many deals or matches come to, played or stored, and users' questions about them."""
