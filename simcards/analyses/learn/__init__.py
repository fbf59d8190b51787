"""How strong a trained policy is, and the tips that sum it up."""
