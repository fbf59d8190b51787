"""The studies behind a report."""
