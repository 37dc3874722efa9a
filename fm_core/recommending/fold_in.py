"""A vector for a new user, with every item's vector held still."""

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax

L2 = 3.0  # a few likes should move a newcomer only part of the way from the crowd's taste


def fit_user_vector(vectors: np.ndarray, biases: np.ndarray, liked: np.ndarray) -> np.ndarray:
    """The vector that makes the liked items the likeliest picks from the catalogue.

    This is softmax regression: it has one best answer, and needs no sampling.
    """
    vectors = vectors.astype(float)
    liked_total = vectors[liked].sum(axis=0)

    def loss_and_gradient(p: np.ndarray) -> tuple[float, np.ndarray]:
        log_chances = log_softmax(vectors @ p + biases)
        expected_total = len(liked) * np.exp(log_chances) @ vectors
        return L2 / 2 * p @ p - log_chances[liked].sum(), L2 * p + expected_total - liked_total

    start = np.zeros(vectors.shape[1])
    return minimize(loss_and_gradient, start, jac=True, method="L-BFGS-B", tol=1e-6).x
