"""Results as text, HTML and plots. This package knows no analysis."""
