"""All exercises, in the order of the course."""

from collections.abc import Callable
from dataclasses import dataclass
from zlib import crc32

from fm_core.exercises import learning, lightfm_bugs, ranking, rows, scores
from fm_core.exercises.question import Question, Random

LAST_SEED = 999_999_999  # room for a student number


@dataclass(frozen=True)
class Exercise:
    address: str  # of the page that teaches it
    key: str
    title: str
    make: Callable[[Random], Question]

    def draw(self, seed: int) -> Question:
        """Numbers are drawn again until no slip happens to give the right answer."""
        random = Random([seed, crc32(self.key.encode())])
        while not (question := self.make(random)).is_clear():
            pass
        return question


_BY_PAGE = {
    "/encoding": [
        ("encode", "Encode a row", rows.encode_a_row),
        ("columns", "Count the columns", rows.count_the_columns),
    ],
    "/unseen-pairs": [
        ("poly2-unseen", "Poly2 on a new pair", rows.poly2_on_an_unseen_pair),
        ("fm-unseen", "An FM on a new pair", rows.fm_on_an_unseen_pair),
    ],
    "/fm": [
        ("fm-score", "An FM score", scores.fm_score),
        ("fm-size", "An FM's size", scores.fm_size),
    ],
    "/linear-time": [
        ("square", "Square minus diagonal", scores.square_minus_diagonal),
        ("work", "Count the work", scores.count_the_work),
    ],
    "/ffm": [
        ("meet", "Which vectors meet", scores.which_vectors_meet),
        ("ffm-score", "An FFM score", scores.ffm_score),
        ("ffm-size", "An FFM's size", scores.ffm_size),
    ],
    "/fields": [
        ("number", "Encode a number", rows.bin_a_number),
        ("merge", "Merge two fields", rows.merge_two_fields),
    ],
    "/training": [
        ("step", "Take one step", learning.step_a_vector),
        ("penalty", "A step with a penalty", learning.step_with_a_penalty),
    ],
    "/playground": [
        ("log-loss", "The loss of a row", learning.log_loss_of_a_row),
        ("diagnose", "Diagnose a run", learning.diagnose_a_run),
    ],
    "/hyperparameters": [
        ("stop", "When to stop", learning.when_to_stop),
        ("report", "What to report", learning.what_to_report),
    ],
    "/compare": [
        ("linear", "What Linear misses", rows.what_linear_misses),
        ("evidence", "Rows for each weight", rows.rows_for_each_weight),
    ],
    "/latent-vectors": [
        ("cosine", "Two films' cosine", ranking.cosine_of_two_films),
        ("turn", "Change the axes", ranking.turn_the_vectors),
    ],
    "/recommender": [
        ("lightfm-score", "A LightFM score", ranking.lightfm_score),
        ("bug", "Find the bug", lightfm_bugs.find_the_bug),
    ],
    "/evaluation": [
        ("precision", "Precision of a list", ranking.precision_of_a_list),
        ("auc", "AUC of a list", ranking.auc_of_a_list),
    ],
}
EXERCISES = {
    entry[0]: Exercise(address, *entry)
    for address, entries in _BY_PAGE.items()
    for entry in entries
}
