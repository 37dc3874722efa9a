"""Questions on latent vectors, recommending and ranking metrics."""

import numpy as np

from fm_core.data.papers import FILMS
from fm_core.exercises.question import (
    TWO_DECIMALS,
    Question,
    Random,
    Slip,
    added,
    dot_product,
    factor,
    multiple_choice,
    one_of,
    pick,
    shown,
    small,
    table,
    vector,
)
from fm_core.models.definitions import FM

_WHOLE_LENGTHS = [(3, 4), (4, 3), (6, 8), (8, 6), (5, 12), (12, 5), (0, 2), (3, 0)]


def cosine_of_two_films(random: Random) -> Question:
    films = pick(random, FILMS, 2)
    a, b = np.array(pick(random, _WHOLE_LENGTHS, 2)) * random.choice([-1, 1], (2, 2))
    length_a, length_b = np.linalg.norm([a, b], axis=1)
    answer = a @ b / (length_a * length_b)
    return Question(
        given=f"{films[0]} has the vector ${vector(a)}$, and {films[1]} has ${vector(b)}$.",
        ask="What is their cosine similarity, to two decimals?",
        answer=answer,
        tolerance=TWO_DECIMALS,
        slips=[
            Slip(a @ b, "That is the dot product. Divide the lengths out."),
            Slip(
                a @ b / (length_a + length_b), "Divide by the product of the lengths, not the sum."
            ),
            Slip(
                a @ b / (length_a * length_b) ** 2, "A length is the *root* of the summed squares."
            ),
            Slip(-answer, "Check the signs: vectors that point apart have a negative cosine."),
        ],
        hint="Divide the dot product by both lengths. The result lies between −1 and 1.",
        solution=[
            f"The dot product is ${dot_product(a, b)}$.",
            f"The lengths are {shown(length_a)} and {shown(length_b)}, so the cosine is "
            rf"${a @ b} / {shown(length_a * length_b)} \approx {answer:.2f}$.",
        ],
    )


def turn_the_vectors(random: Random) -> Question:
    user, film = small(random, 2, 2)
    rule, matrix = one_of(
        random,
        [
            ("(-b, a)", [[0, -1], [1, 0]]),
            ("(b, -a)", [[0, 1], [-1, 0]]),
            ("(b, a)", [[0, 1], [1, 0]]),
        ],
    )
    new_user, new_film = np.dot(matrix, user), np.dot(matrix, film)
    return multiple_choice(
        random,
        "No prediction changes",
        {
            "Every pair weight changes its sign": "Both vectors of a pair change. Try this pair.",
            "Every pair weight becomes 0": "That needs a right angle *between* the two vectors.",
            "Users get another genre recommended": "The axes have no meaning of their own.",
        },
        given=f"In an FM, a user has the vector ${vector(user)}$ and a film ${vector(film)}$. "
        f"You replace every vector $(a, b)$ of the model with ${rule}$.",
        ask="What happens?",
        solution=[
            f"Before: ${dot_product(user, film)}$. After: ${dot_product(new_user, new_film)}$.",
            "Turning or mirroring all vectors together keeps every dot product. So a factor cannot "
            "be read as a genre.",
        ],
    )


def lightfm_score(random: Random) -> Question:
    names = ["The user", "The film's id", *pick(random, ["Action", "Comedy", "Drama", "Crime"], 2)]
    V, biases = small(random, 4, 2), small(random, 4) / 2
    user, film = V[0], V[1:].sum(axis=0)
    answer = user @ film + biases.sum()
    return Question(
        given="In LightFM, a film has three features: its id and two genres. Each has the value 1 "
        "(`normalize=False`). The user has only an id."
        + table(["", *names], [["Vector", *V], ["Bias", *biases]]),
        ask="What score does LightFM give this user and film?",
        answer=answer,
        slips=[
            Slip(user @ film, "Add the biases of all four features."),
            Slip(user @ V[1] + biases[:2].sum(), "The genres count too, with vector and bias."),
            Slip(user @ film + biases[:2].sum(), "The genres have biases too."),
            Slip(
                FM(0, biases, V).score(np.ones(4)),
                "That is a full FM. LightFM has no pairs among the film's own features.",
            ),
        ],
        hint="Add up the film's three vectors first. Then one dot product is enough.",
        solution=[
            f"The film's vector is the sum of its features' vectors: ${vector(film)}$.",
            f"With the user's: ${dot_product(user, film)}$.",
            f"The biases give ${added(biases)} = {shown(biases.sum())}$, and "
            f"${shown(user @ film)} + {factor(biases.sum())} = {shown(answer)}$.",
        ],
        terms={
            f"User × {name}": user @ v for name, v in zip(["id", *names[2:]], V[1:], strict=True)
        }
        | {"Biases": biases.sum()},
    )


def _ranked_list(marks: np.ndarray) -> str:
    return (
        "A model ranks a whole catalogue for one user. T is a like from training, **H** a "
        "held-out like, and – any other film."
    ) + table(
        ["Place", *map(str, range(1, len(marks) + 1))],
        [["Film", *("**H**" if mark == "H" else mark for mark in marks)]],
    )


def precision_of_a_list(random: Random) -> Question:
    marks, k = random.permutation(list("TTTHHH––––––")), one_of(random, [4, 5])
    top = marks[marks != "T"][:k]
    hits = int((top == "H").sum())
    return Question(
        given=_ranked_list(marks),
        ask=f"Films from training are not recommended again. What is the precision@{k}?",
        answer=hits / k,
        slips=[
            Slip(np.mean(marks[:k] == "H"), "Strike out the T films first. The others move up."),
            Slip(np.mean(marks[:k] != "–"), "A like from training is no hit: the model knew it."),
            Slip(round(hits / 3, 2), "That is the recall. Precision divides by the list's length."),
            Slip(hits, "Those are the hits. Precision is their share of the list."),
        ],
        tolerance=TWO_DECIMALS,
        hint=f"Strike out the T films, take the first {k} that are left, and count.",
        solution=[
            f"Without the T films, the top {k} are: {' '.join(top)}.",
            f"The share of H among them is ${hits} / {k} = {shown(hits / k)}$.",
        ],
    )


def auc_of_a_list(random: Random) -> Question:
    marks = random.permutation(list("TTHH–––––"))
    places = np.flatnonzero(marks == "H")
    beaten = [int((marks[place:] == "–").sum()) for place in places]
    with_training = sum((marks[place:] != "H").sum() for place in places)
    answer = sum(beaten) / 10
    return Question(
        given=_ranked_list(marks),
        ask="What is this user's test AUC?",
        answer=answer,
        tolerance=TWO_DECIMALS,
        slips=[
            Slip(with_training / 14, "You counted the T films as negatives. Leave them out."),
            Slip(1 - answer, "Count the pairs that are in the *right* order: H before –."),
            Slip(sum(beaten), "Those are the pairs in the right order. Divide by all pairs."),
        ],
        hint="Take every pair of one H and one –. In what share of them does the H come first?",
        solution=[
            r"The T films are neither hits nor misses. That leaves $2 \cdot 5 = 10$ pairs.",
            f"The first H stands above {beaten[0]} of the – films, and the second above "
            f"{beaten[1]}.",
            f"$({added(beaten)}) / 10 = {shown(answer)}$.",
        ],
    )
