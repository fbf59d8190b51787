"""Sets challengers on a bot, to say how far results that rest on it can be trusted."""
