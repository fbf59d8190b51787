"""What a report found, as sections of figures, and those as text, JSON and a page."""
