"""One-click runs that each show one thing. Tests hold every claim over many seeds."""

from typing import Any, NamedTuple

from fm_app.playground.knobs import DEFAULTS, Values, as_pin


class Story(NamedTuple):
    changes: Values
    rival: Values  # what the pinned run does differently
    moral: str

    def settings(self) -> dict[str, Any]:
        return self.changes | {"pin": as_pin(DEFAULTS | self.changes | self.rival)}


STORIES = {
    "Underfit": Story(
        {"rank": 4, "rows": 700, "sparsity": 0.4, "k": 1},
        {"k": 4},
        "One factor cannot hold a truth of rank 4. Even the training loss stays well above the "
        "truth's.",
    ),
    "Overfit": Story(
        {"rows": 200, "noise": 0.8, "k": 16, "l2": 0.0},
        {"l2": 0.3},
        "Sixteen factors learn the noise by heart. Training loss sinks below the truth's, while "
        "validation loss turns and climbs. More L2 prevents it.",
    ),
    "Rate too high": Story(
        {"solver": "sgd", "rate": 0.5},
        {"rate": 0.02},
        "The steps are so long that training blows up. The pinned run takes short ones and learns.",
    ),
    "Zero start": Story(
        {"init": 0.0},
        {"init": 0.1},
        "A vector's gradient is made of the other vectors. If all are zero, none ever moves, and "
        "only the linear weights learn.",
    ),
    "FFM wins": Story(
        {"model": "FFM", "dependence": 1.0, "rows": 700, "sparsity": 0.4},
        {"model": "FM"},
        "Here a user treats items and contexts in unrelated ways. FFM has a vector for each. "
        "The pinned FM, with the same k, must make one do for both.",
    ),
    "FM wins": Story(
        {"rows": 150, "noise": 0.1, "rate": 0.2, "l2": 0.03},
        {"model": "FFM"},
        "Here one vector for each feature is the truth, and rows are few. The pinned FFM must "
        "learn twice as many vectors from the same rows.",
    ),
}


def story_of(values: Values, pinned: Values | None) -> Story | None:
    """The story that the controls and the pin are set to, if any."""
    for story in STORIES.values():
        run = DEFAULTS | story.changes
        if (values, pinned) == (run, run | story.rival):
            return story
    return None
