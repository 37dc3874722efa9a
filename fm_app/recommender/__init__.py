"""The parts of the recommender page."""
