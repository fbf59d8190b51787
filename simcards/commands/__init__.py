"""The public functions. Each checks a request, runs an experiment, and returns a result."""
