"""Vectors with k factors, flattened to a map of two or three dimensions."""

from typing import NamedTuple

import numpy as np
from sklearn.decomposition import PCA
from sklearn.manifold import TSNE
from sklearn.preprocessing import normalize

FEWEST_FOR_TSNE = 10


class Shadow(NamedTuple):
    """`V @ axes` is the map. The origin stays the origin, so any vector can be drawn on it."""

    axes: np.ndarray  # k × dimensions
    kept: np.ndarray  # each axis's share of the variance

    def share_of(self, vector: np.ndarray) -> float:
        """How much of a vector's squared length the map shows."""
        return float(np.sum((vector @ self.axes) ** 2) / np.sum(vector**2))


def pca(V: np.ndarray, dimensions: int = 2) -> Shadow:
    """Axes that a few vectors or factors cannot fill are left at zero."""
    axes, kept = np.zeros((V.shape[1], dimensions)), np.zeros(dimensions)
    if np.ptp(V, axis=0).any():
        n = min(dimensions, len(V) - 1, V.shape[1])
        fitted = PCA(n).fit(V)
        axes[:, :n], kept[:n] = fitted.components_.T, fitted.explained_variance_ratio_
    return Shadow(axes, kept)


def tsne(V: np.ndarray, dimensions: int = 2) -> np.ndarray:
    """Places that keep each vector near those that point the same way."""
    directions = normalize(V)
    start = directions @ pca(directions, dimensions).axes
    method = TSNE(
        dimensions,
        perplexity=min(20, (len(V) - 1) / 3),
        init=1e-4 * start,
        # With the defaults of these three, a small map scatters, or shrinks to a point and stops.
        learning_rate=len(V) / 12,
        early_exaggeration=2,
        min_grad_norm=0,
        max_iter=400,
        angle=0.8,
        random_state=0,
    )
    return method.fit_transform(directions)
