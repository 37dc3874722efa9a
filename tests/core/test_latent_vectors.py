"""What /latent-vectors computes, and the claims that it makes."""

from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cosine
from sklearn.manifold import trustworthiness
from sklearn.preprocessing import normalize

from fm_core.data.datasets import Dataset
from fm_core.data.movielens import load_movielens
from fm_core.data.planted import plant
from fm_core.lab import alignment, film_vectors, latent, projection
from fm_core.models.estimators import FFMRegressor, FMRegressor

SETTINGS = {"n_factors": 3, "n_epochs": 15, "l2": 0.001, "early_stopping": False}


@pytest.fixture(scope="module")
def movies():
    return load_movielens()


def shop(seed=0):
    """Only A and B interact. C has a large effect of its own."""
    random = np.random.default_rng(seed)
    world = plant((6, 5), random)
    codes, c = world.draw_codes(800, random, skew=0.5), random.integers(3, size=800)
    table = world.table(codes).assign(C=np.array(["x", "y", "z"])[c])
    return Dataset("shop", table, world.scores(codes) + c, "regression")


def test_vectors_carry_the_names_and_pair_weights_of_the_estimator():
    data = shop()
    learnt = latent.learn_vectors(data, **SETTINGS)
    model = FMRegressor(random_state=0, **SETTINGS).fit(data.table, data.y)
    weights, together = latent.pair_weights(learnt["A"], learnt["B"])
    counts = pd.crosstab(data.table["A"], data.table["B"])
    assert (together == counts.loc[learnt["A"].names, learnt["B"].names]).all(axis=None)
    assert learnt["A"].about["rows"].is_monotonic_decreasing
    for row in range(10):
        a, b, _ = data.table.iloc[row]
        terms = model.explain(data.table.iloc[[row]]).set_index("term")["value"]
        i, j = learnt["A"].names.index(a), learnt["B"].names.index(b)
        assert weights[i, j] == pytest.approx(terms[f"v[A={a}]·v[B={b}]"], abs=1e-6)
        assert learnt["A"].about["bias"][i] == pytest.approx(terms[f"w[A={a}]"])
    own_weights, own_together = latent.pair_weights(learnt["A"], learnt["A"])
    assert np.isnan(own_weights.diagonal()).all() and not np.triu(own_together, 1).any()


def test_a_dot_product_is_a_cosine_times_two_lengths():
    field = latent.learn_vectors(shop(), **SETTINGS)["A"]
    others = latent.similarities(field, 2)
    assert others.index.tolist() == [0, 1, 3, 4, 5]
    assert np.allclose(others["cosine"], [1 - cosine(field.V[2], field.V[i]) for i in others.index])
    assert np.allclose(others["dot"], others["cosine"] * others["length"] * field.lengths[2])


def test_faces_are_the_ffms_own_terms():
    data = shop()
    learnt = latent.learn_vectors(data, "FFM", **SETTINGS)
    model = FFMRegressor(random_state=0, **SETTINGS).fit(data.table, data.y)
    faces, b = latent.faces(learnt, "B", 1), learnt["B"].names[1]
    assert faces.index.tolist() == ["A", "C"]
    terms = {
        a: model.explain(pd.DataFrame({"A": [a], "B": [b], "C": ["x"]}))
        .set_index("term")
        .at[f"v[A={a}, B]·v[B={b}, A]", "value"]
        for a in learnt["A"].names
    }
    assert faces.at["A", "highest"] == max(terms, key=terms.get)
    assert faces.at["A", "lowest_weight"] == pytest.approx(min(terms.values()), abs=1e-6)


def test_field_strength_finds_the_one_real_interaction_and_ignores_lone_effects():
    for seed in range(20):
        strengths = latent.field_strengths(latent.learn_vectors(shop(seed), "FFM", **SETTINGS))
        assert strengths.at["A", "B"] == strengths.at["B", "A"] > 3 * strengths["C"].max()


def test_pca_keeps_the_variance_that_it_says():
    V = np.random.default_rng(0).normal(size=(50, 6)) * np.arange(1, 7) + 3
    shadow = projection.pca(V, 3)
    assert np.allclose(shadow.kept, (V @ shadow.axes).var(axis=0) / V.var(axis=0).sum())
    assert shadow.kept[0] == pytest.approx(
        np.linalg.eigvalsh(np.cov(V.T))[-1] / np.cov(V.T).trace()
    )
    assert shadow.share_of(2 * shadow.axes[:, 1]) == pytest.approx(1)


@pytest.mark.parametrize("V", [np.ones((1, 4)), np.zeros((5, 4)), np.eye(2), np.c_[[1.0, 2, 4]]])
def test_pca_of_too_little_is_still_a_map(V):
    shadow = projection.pca(V, 3)
    assert np.isfinite(V @ shadow.axes).all() and shadow.kept.sum() in (0, pytest.approx(1))


@pytest.mark.parametrize("dimensions", [2, 3])
@pytest.mark.parametrize("n", [24, 32, 64])
def test_tsne_keeps_neighbours_together(dimensions, n):
    V = np.eye(8)[np.arange(n) % 8] + np.random.default_rng(n).normal(0, 0.1, (n, 8))
    assert trustworthiness(normalize(V), projection.tsne(V, dimensions), n_neighbors=2) > 0.9


def test_alignment_undoes_any_turn_or_mirroring():
    random = np.random.default_rng(0)
    for degrees in random.uniform(-179, 179, 20):
        V, mirrored = random.normal(size=(9, 2)), degrees % 2 > 1
        target = (V[:, 0] + 1j * V[:, 1] * (-1) ** mirrored) * np.exp(1j * np.radians(degrees))
        found = alignment.align(V, np.c_[target.real, target.imag])
        assert (found.degrees, found.mirrored) == (pytest.approx(degrees), mirrored)
        assert np.allclose(found.V, np.c_[target.real, target.imag])


def test_with_enough_rows_seeds_differ_from_each_other_and_the_truth_by_a_rotation():
    found = alignment.recover(500, tuple(range(1, 21)))
    pairs = list(combinations(found.runs, 2))
    assert np.median([alignment.mismatch(a, b) for a, b in pairs]) > 1
    assert max(alignment.mismatch(alignment.align(a, b).V, b) for a, b in pairs) < 0.05
    for V in found.runs:
        assert alignment.mismatch(alignment.align(V, found.truth).V, found.truth) < 0.2


def test_with_few_rows_no_rotation_helps():
    found = alignment.recover(20, tuple(range(1, 21)))
    for V in found.runs:
        assert alignment.mismatch(alignment.align(V, found.truth).V, found.truth) > 0.5


@pytest.mark.parametrize("seed", [1, 2])
def test_films_find_genres_and_years_that_the_model_never_saw(movies, seed):
    learnt = film_vectors.learn_films(movies, seed=seed)
    films, users = learnt["film"], learnt["user"]
    near, anywhere = film_vectors.genre_agreement(films)
    assert anywhere + 0.15 < near < 0.95
    years = films.about["year"].astype(float).fillna(1995)
    assert (
        max(abs(years.corr(pd.Series(x))) for x in (films.V @ projection.pca(films.V).axes).T) > 0.4
    )
    assert film_vectors.bias_follows_likes(films) > 0.75

    likes = movies.ratings.query(f"rating >= 4 and user == {users.names[5]}")
    expected = set(movies.labels()[likes["item"]]) & set(films.names)
    assert {films.names[i] for i in film_vectors.liked_by(learnt, 5)} == expected
    assert latent.taste(films, users)[3] == pytest.approx(np.std([u @ films.V[3] for u in users.V]))
