"""Rankers that recommend items, and the protocols that score them: start with `ranker`."""
