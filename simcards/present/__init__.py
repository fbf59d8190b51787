"""Results as words, tables, JSON, plots and pages. It plays no game."""
