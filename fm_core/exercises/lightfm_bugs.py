"""Find the bug: a sound LightFM script, with one line replaced by a common mistake."""

from typing import NamedTuple

from fm_core.exercises.question import Question, Random, Slip, one_of

# Each line, and why it is right.
SCRIPT = {
    "likes = ratings[ratings.rating >= 4]": "LightFM takes every row as a like, so we filter",
    "train, test = fm.split_by_time(likes)": "each user's latest likes are held out",
    "data = Dataset()": "it will map our ids to LightFM's row numbers",
    "data.fit(ratings.user, films.index, item_features=genre_names)": "it lists only real ids",
    "seen, _ = data.build_interactions(zip(train.user, train.item))": "it holds the training likes",
    "held, _ = data.build_interactions(zip(test.user, test.item))": "it holds the test likes",
    "tags = data.build_item_features(films.genres.items())": "each film comes with its genres",
    'model = LightFM(no_components=32, learning_rate=0.1, loss="warp")': "it names each setting",
    "model.fit(seen, item_features=tags, epochs=10)": "it trains on the training likes alone",
    "auc = auc_score(model, held, train_interactions=seen, item_features=tags)": "it scores the "
    "test likes, and leaves out those from training",
    "row = data.mapping()[0][15]": "it turns the id 15 into LightFM's row number",
    "scores = model.predict(row, np.arange(seen.shape[1]), item_features=tags)": "it scores every "
    "film, with the features that it trained on",
}


class Bug(NamedTuple):
    line: int
    code: str
    hint: str
    why: str


BUGS = [
    Bug(
        1,
        "likes = ratings[ratings.rating > 0]",
        "The model recommends films that people watched and hated.",
        "LightFM takes every row as a like, even half a star.",
    ),
    Bug(
        4,
        "data.fit(ratings.user, range(films.index.max() + 1), item_features=genre_names)",
        "The AUC is suspiciously high, and `seen` is very wide.",
        "MovieLens ids have gaps, so most of these films do not exist. They are easy negatives, "
        "and inflate the AUC.",
    ),
    Bug(
        8,
        'model = LightFM(32, 0.1, loss="warp")',
        "Changing one of the numbers changes nothing.",
        "The second positional argument is `k`, a setting of another loss. The learning rate is "
        "never set.",
    ),
    Bug(
        8,
        "model = LightFM(no_components=32, learning_rate=0.1)",
        "Does this model ever meet a film that a user did not like?",
        "The default loss is logistic, which draws no negatives. On likes alone, it learns to "
        "score everything high.",
    ),
    Bug(
        9,
        "model.fit((seen + held).tocoo(), item_features=tags, epochs=10)",
        "The test AUC is too good to be true.",
        "The model trains on the likes that it is then tested on.",
    ),
    Bug(
        10,
        "auc = auc_score(model, held, item_features=tags)",
        "The model is marked down for films that the user does like.",
        "Without `train_interactions`, the likes from training count as negatives.",
    ),
    Bug(
        11,
        "row = 15",
        "The list is a good one, but for somebody else.",
        "`predict` takes LightFM's row numbers, not our ids.",
    ),
    Bug(
        12,
        "scores = model.predict(row, np.arange(seen.shape[1]))",
        "The scores are not those of the model that was evaluated.",
        "Without `item_features`, LightFM silently leaves the genres out of the scores.",
    ),
]


def with_bug(bug: Bug) -> list[str]:
    return [bug.code if number == bug.line else line for number, line in enumerate(SCRIPT, 1)]


def find_the_bug(random: Random) -> Question:
    bug = one_of(random, BUGS)
    listing = "\n".join(f"{number:2}  {line}" for number, line in enumerate(with_bug(bug), 1))
    return Question(
        given="This script should learn what people like from MovieLens, test that fairly, and "
        "score the films for the user with id 15. It raises no error, but one line is wrong.\n\n"
        f"```python\n{listing}\n```",
        ask="Which line?",
        answer=bug.line,
        slips=[
            Slip(number, f"Line {number} is fine: {reason}. A clue: {bug.hint}")
            for number, reason in enumerate(SCRIPT.values(), 1)
            if number != bug.line
        ],
        hint=f"Give a line number from 1 to {len(SCRIPT)}.",
        solution=[bug.why, f"Line {bug.line} should read `{list(SCRIPT)[bug.line - 1]}`."],
    )
