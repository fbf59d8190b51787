"""Tables, plots and pages. It knows no analysis."""
