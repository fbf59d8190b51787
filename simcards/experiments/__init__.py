"""Which games to play, and what they show. Each experiment gives plain data."""
