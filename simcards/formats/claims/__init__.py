"""Claims files: reads them, and checks every claim in them. Nothing here plays a game."""
