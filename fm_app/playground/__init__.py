"""The parts of /playground: its controls, its stories, its words and the player."""
