"""The worked examples of the two papers."""

import numpy as np
import pandas as pd

FILMS = ["Titanic", "Notting Hill", "Star Wars", "Star Trek"]
PUBLISHERS = ["ESPN", "Vogue", "NBC"]
ADVERTISERS = ["Nike", "Gucci", "Adidas"]


def film_ratings() -> pd.DataFrame:
    """Rendle, "Factorization Machines", ICDM 2010. Time is in months; January 2009 is 1."""
    titanic, notting_hill, star_wars, star_trek = FILMS
    return pd.DataFrame(
        [
            ("Alice", titanic, 13, 5.0),
            ("Alice", notting_hill, 14, 3.0),
            ("Alice", star_wars, 16, 1.0),
            ("Bob", star_wars, 5, 4.0),
            ("Bob", star_trek, 8, 5.0),
            ("Charlie", titanic, 9, 1.0),
            ("Charlie", star_wars, 12, 5.0),
        ],
        columns=["user", "film", "time", "rating"],
    )


def click_counts() -> pd.DataFrame:
    """Juan, Zhuang, Chin and Lin, "Field-aware Factorization Machines", RecSys 2016."""
    cells = pd.MultiIndex.from_product([PUBLISHERS, ADVERTISERS], names=["publisher", "advertiser"])
    counts = {
        "clicks": [80, 10, 0, 15, 90, 10, 85, 0, 90],
        "non_clicks": [20, 90, 1, 85, 10, 90, 15, 0, 10],
    }
    return pd.DataFrame(counts, cells).reset_index()


def impressions(counts: pd.DataFrame) -> pd.DataFrame:
    """One row for each time that an advert was shown, with `clicked` 1 or 0."""
    repeats = counts[["clicks", "non_clicks"]].to_numpy().ravel()
    outcome = np.repeat(np.arange(len(repeats)), repeats)  # even for a click, odd for none
    shown = counts.drop(columns=["clicks", "non_clicks"]).iloc[outcome // 2]
    return shown.assign(clicked=1 - outcome % 2).reset_index(drop=True)
