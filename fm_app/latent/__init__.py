"""The parts of /latent-vectors. `own` is the visitor's data, or None for MovieLens."""
