"""The last step: beat popularity on real likes that the student's function has not seen."""

from functools import cache

import numpy as np

from fm_core.data.movielens import load_movielens
from fm_core.homework.trial import Function, NotYet, Random, call, checker, numbers

N_USERS, N_FILMS, LIST_LENGTH = 120, 100, 10
HIDDEN_SHARE = 0.25
LEAD = 1.1  # times popularity's precision, so that luck is not enough


@cache
def _all_likes() -> np.ndarray:
    """The best-liked films of MovieLens, and the users who like most of them."""
    likes = load_movielens().ratings.query("rating >= 4")
    likes = likes[likes["item"].isin(likes["item"].value_counts().index[:N_FILMS])]
    likes = likes[likes["user"].isin(likes["user"].value_counts().index[:N_USERS])]
    return likes.groupby(["user", "item"]).size().unstack(fill_value=0).to_numpy(float)


def split_likes(random: Random) -> tuple[np.ndarray, np.ndarray]:
    """Known and hidden likes, each as users × films with 1 for a like."""
    hidden = _all_likes() * (random.random(_all_likes().shape) < HIDDEN_SHARE)
    return _all_likes() - hidden, hidden


def precision(scores: np.ndarray, known: np.ndarray, hidden: np.ndarray) -> float:
    """The share of hidden likes in the users' top tens. Known likes are not listed again."""
    top = np.argsort(np.where(known, np.inf, -scores), axis=1)[:, :LIST_LENGTH]
    return float(np.take_along_axis(hidden, top, axis=1).mean())


@checker
def check_recommend(recommend: Function, random: Random) -> str:
    known, hidden = split_likes(random)
    scores = numbers(call(recommend, [known]), known).reshape(known.shape)
    yours = precision(scores, known, hidden)
    popular = precision(np.broadcast_to(known.sum(axis=0), known.shape), known, hidden)
    result = f"Your precision@{LIST_LENGTH} is {yours:.3f}, and popularity's is {popular:.3f}."
    if yours >= LEAD * popular:
        return f"{result} You have built a recommender."
    personal = scores - scores.mean(axis=0) - scores.mean(axis=1, keepdims=True) + scores.mean()
    if personal.std() <= 1e-6 * max(scores.std(), 1):
        hint = "Everybody gets the same order of films. Vectors that start at 0 never move."
    elif precision(-scores, known, hidden) > 2 * yours:
        hint = "Your lists are upside down: a higher score must mean a better film."
    elif scores[known == 0].mean() > 0.9 * scores[known == 1].mean() > 0:
        hint = "Everything scores about as high as a like. Has the model seen any rows with y = 0?"
    else:
        hint = f"You need {LEAD * popular:.3f}. Tune k, l2 and the epochs on a split of your own."
    raise NotYet(f"{result} {hint}")
