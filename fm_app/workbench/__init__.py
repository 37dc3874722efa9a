"""The parts of the page on which visitors train on their own data."""
