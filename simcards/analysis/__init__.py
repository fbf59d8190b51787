"""The questions that users ask, as functions that return results. The commands are thin wrappers of these."""
