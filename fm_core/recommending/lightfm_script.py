"""A recipe as a script for the LightFM library itself, one piece for each step of the pipeline."""

from dataclasses import replace

from fm_core.recommending.interactions import build_interactions
from fm_core.recommending.pipeline import FILM_FEATURES, TEST_SHARE, Likes, Recipe


def lightfm_script(recipe: Recipe, likes: Likes, source: str | None, user: int) -> list[str]:
    """Seven pieces that run in order. `source` is what `load_movielens` should load."""
    # LightFM has no softmax loss; WARP is the nearest.
    recipe = replace(recipe, engine="LightFM", loss=recipe.loss.replace("softmax", "warp"))
    rate, l2 = recipe.ranker().rate_and_l2(build_interactions(likes.train).likes)
    return [
        _likes(recipe, source),
        _ids(recipe),
        _matrices(recipe),
        _split(recipe),
        _training(recipe, rate, l2),
        _METRICS,
        _RECOMMENDING.format(user=int(user)),
    ]


def _likes(recipe: Recipe, source: str | None) -> str:
    return f"""\
import numpy as np
import pandas as pd
from fm_core import load_movielens

movies = load_movielens({"" if source is None else repr(source)})
ratings = movies.ratings
# LightFM counts every row as a like, so filter first.
likes = ratings[ratings["rating"] >= {recipe.stars}]
"""


_TAGGING = {
    "genre": """\
for film, genres in movies.items["genres"].items():
    film_tags[film] += [f"genre:{genre}" for genre in genres]
""",
    "decade": """\
for film, year in movies.items["year"].dropna().items():
    film_tags[film].append(f"decade:{year // 10 * 10}s")
""",
}


def _ids(recipe: Recipe) -> str:
    film_tags = "".join(_TAGGING[name] for name in FILM_FEATURES[recipe.features])
    user_tags = "{user: [] for user in movies.users.index}"
    if recipe.people:
        user_tags = """{
    user.Index: [f"age:{user.age // 10}", f"gender:{user.gender}", f"job:{user.occupation}"]
    for user in movies.users.itertuples()
}"""
    return f"""\
from lightfm.data import Dataset

# Ids and feature names share one namespace, so prefix the names.
film_tags = {{film: [] for film in movies.items.index}}
{film_tags}user_tags = {user_tags}

dataset = Dataset()
dataset.fit(
    users=user_tags,
    items=film_tags,  # the real ids, never range(largest id + 1)
    user_features=sorted(set().union(*user_tags.values())),
    item_features=sorted(set().union(*film_tags.values())),
)
user_row, _, film_column, _ = dataset.mapping()
"""


def _matrices(recipe: Recipe) -> str:
    rows = 'zip(rows["user"], rows["item"])'
    if recipe.weights:
        rows = 'zip(rows["user"], rows["item"], rows["rating"] / 5)'
    return f"""\
def matrices(rows):
    \"\"\"Two users × films matrices: a 1 for each row, and its weight.\"\"\"
    return dataset.build_interactions({rows})


# Dataset also gives each user and film a feature of its own.
features = {{
    "user_features": dataset.build_user_features(user_tags.items(), normalize={recipe.normalize}),
    "item_features": dataset.build_item_features(film_tags.items(), normalize={recipe.normalize}),
}}
"""


def _split(recipe: Recipe) -> str:
    held_out = f"held_out = np.random.default_rng({recipe.seed}).random(len(likes)) < {TEST_SHARE}"
    past_only = ""
    if recipe.split == "time":
        past_only = """\
future = likes[held_out].groupby("user")["timestamp"].min()
lower = lower[~(lower["timestamp"] >= lower["user"].map(future))]
"""
        held_out = f"""times = likes.groupby("user")["timestamp"]
share_before = (times.rank(method="min") - 1) / times.transform("size")
held_out = share_before >= {1 - TEST_SHARE}"""
    return f"""\
# Split the table once, so that likes and weights stay in step.
{held_out}
train, weights = matrices(likes[~held_out])
test, _ = matrices(likes[held_out])
lower = ratings.drop(likes.index)  # rated, but not liked
{past_only}"""


def _training(recipe: Recipe, rate: float, l2: float) -> str:
    dislikes, examples = "", "train, sample_weight=weights" if recipe.weights else "train"
    if recipe.loss == "logistic":
        dislikes = "# The logistic loss draws no negatives, so give it the dislikes, as -1.\n"
        dislikes += "signed = (weights - matrices(lower)[0]).tocoo()\n"
        examples = "signed.sign().tocoo(), sample_weight=abs(signed)"
    return f"""\
from lightfm import LightFM

{dislikes}# Name each argument: the second by position is not the rate.
model = LightFM(
    no_components={recipe.k},
    loss="{recipe.loss}",
    learning_rate={rate:g},
    user_alpha={l2:.2g},
    item_alpha={l2:.2g},
    max_sampled=min({recipe.draws}, len(film_tags) - 1),
    random_state={recipe.seed},
)
for epoch in range({recipe.epochs}):
    model.fit_partial({examples}, **features)
"""


_METRICS = """\
from lightfm.evaluation import auc_score, precision_at_k

for metric in (precision_at_k, auc_score):
    on_train = metric(model, train, **features)
    # Without train_interactions, known likes count as mistakes.
    on_test = metric(model, test, train_interactions=train, **features)
    print(metric.__name__, on_train.mean(), on_test.mean())
"""

_RECOMMENDING = """\
user = {user}
films = np.array(list(film_column))
# Leave out the features, and the scores are silently wrong.
scores = model.predict(user_row[user], np.arange(len(films)), **features)
in_order = films[np.argsort(-scores)]

known = pd.concat([likes[~held_out], lower])
rated = known.loc[known["user"] == user, "item"]
unrated = in_order[~np.isin(in_order, rated)]
print(movies.items.loc[in_order[:10], "title"])
print(movies.items.loc[unrated[:10], "title"])
"""
