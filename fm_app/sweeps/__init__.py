"""The parts of /hyperparameters: its data, its controls, its job and its words."""
