"""The calculations behind the laboratory: recorded runs, sweeps and latent vectors."""
