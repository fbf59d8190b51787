"""What can be played: games, plugins, set-ups and bot specs, and the referee that steps through a game in Python."""
