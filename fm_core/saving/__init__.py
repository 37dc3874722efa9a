"""Models in files, with no pickle."""
