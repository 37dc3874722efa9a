"""From a user's own file to a fair comparison of the models on it."""
