"""The checkers of the homework notebook, "Build an FM from nothing"."""
