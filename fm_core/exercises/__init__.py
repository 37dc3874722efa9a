"""Questions whose numbers come from a seed, and challenges that are marked on held-out data."""
