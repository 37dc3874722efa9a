"""Questions on the FM and FFM equations."""

from itertools import combinations

import numpy as np

from fm_core.data.papers import ADVERTISERS, PUBLISHERS
from fm_core.exercises.question import (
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
from fm_core.models.definitions import FFM, FM, Linear

PAIRS = list(combinations(range(3), 2))
FIELDS = {"P": PUBLISHERS, "A": ADVERTISERS, "G": ["Male", "Female"]}
ADVERT = "The fields are Publisher (P), Advertiser (A) and Gender (G)."


def fm_score(random: Random) -> Question:
    model = FM(float(random.randint(1, 4)), small(random, 4), small(random, 4, 2))
    x = random.permutation([1, 1, 0, one_of(random, [0.5, 2])])
    V, terms, answer = model.V, model.terms(x), model.score(x)
    linear, active = Linear(model.w0, model.w).score(x), np.flatnonzero(x).tolist()
    pairs = list(combinations(active, 2))
    self_pairs = sum(model.pair_weight(i, i) * x[i] ** 2 for i in active)
    return Question(
        given=f"An FM has $k = 2$ and the bias $w_0 = {shown(model.w0)}$."
        + table(
            ["Feature $i$", "1", "2", "3", "4"],
            [["Value $x_i$", *x], ["Weight $w_i$", *model.w], [r"Vector $\mathbf{v}_i$", *V]],
        ),
        ask=r"What is its score $\hat y$ for this row?",
        answer=answer,
        slips=[
            Slip(linear, "That is the linear part. Now add a term for each pair."),
            Slip(answer - linear, "Those are the pairs. Add the bias and the linear terms."),
            Slip(answer - model.w0, "Add the bias $w_0$."),
            Slip(2 * answer - linear, "Each pair counts once: 1 with 2 is the same as 2 with 1."),
            Slip(answer + self_pairs, "A feature does not pair with itself."),
            Slip(
                model.score(np.sign(x)), "Not every $x_i$ is 1. Multiply each term by its values."
            ),
            Slip(
                model.score(np.sign(x)) - model.w @ np.sign(x) + model.w @ x,
                "A pair's dot product is multiplied by both values, $x_i x_j$.",
            ),
        ],
        hint=r"$\hat y = w_0 + \sum_i w_i x_i + \sum_{i<j} \langle \mathbf{v}_i, \mathbf{v}_j "
        r"\rangle x_i x_j$. Three features are active, so there are three pairs.",
        solution=[
            f"Feature {np.argmin(x) + 1} is 0, so all its terms drop out. The bias and the linear "
            f"terms give ${added([model.w0, *(model.w * x)[active]])} = {shown(linear)}$.",
            *(
                f"Pair {i + 1}, {j + 1}: the dot product is ${dot_product(V[i], V[j])}$. Times "
                rf"${shown(x[i])} \cdot {shown(x[j])}$, that is ${shown(terms[i, j])}$."
                for i, j in pairs
            ),
            rf"$\hat y = {added([linear, *(terms[pair] for pair in pairs)])} = {shown(answer)}$.",
        ],
        terms={"Linear part": linear} | {f"Pair {i + 1}, {j + 1}": terms[i, j] for i, j in pairs},
    )


def fm_size(random: Random) -> Question:
    users, films = 100 * random.randint(2, 10), 50 * random.randint(2, 10)
    n, k = users + films, one_of(random, [4, 5, 8, 10, 20])
    answer = 1 + n + n * k
    return Question(
        given=f"An FM with $k = {k}$ reads one-hot rows of {users} users and {films} films.",
        ask="How many parameters does it have in all?",
        answer=answer,
        slips=[
            Slip(n * k, "Those are the vectors. The model also has linear weights and a bias."),
            Slip(answer - 1, "One short: the bias $w_0$."),
            Slip(answer - n, "Each feature also has a linear weight $w_i$."),
            Slip(1 + n + users * films, "That is Poly2. An FM stores no weight for a pair."),
            Slip(1 + 2 * n, "A vector holds $k$ numbers."),
        ],
        hint="Count $w_0$, the $w_i$ and the entries of $V$ separately.",
        solution=[
            f"There are $n = {users} + {films} = {n}$ features, each with a weight and a vector.",
            rf"$1 + n + nk = 1 + {n} + {n} \cdot {k} = {answer}$.",
        ],
    )


def square_minus_diagonal(random: Random) -> Question:
    v, x = small(random, 5), random.permutation([1.0, 1, 1, 2, 2])
    model, products = FM(0, np.zeros(5), v[:, None]), v * x
    square, diagonal, answer = products.sum() ** 2, (products**2).sum(), model.score(x)
    return Question(
        given="An FM has $k = 1$, so each vector is one number. This row has ten pairs."
        + table(["Feature $i$", *"12345"], [["Value $x_i$", *x], ["Vector $v_i$", *v]]),
        ask=r"Find $\sum_{i<j} v_i v_j x_i x_j$ without visiting the pairs.",
        answer=answer,
        slips=[
            Slip(square - diagonal, "The square holds each pair twice. Halve what is left."),
            Slip(square / 2, "The square also pairs each feature with itself. Take that out."),
            Slip(
                square, "That is the whole square. You want only the triangle above its diagonal."
            ),
            Slip(
                model.score(np.ones(5)), "Not every $x_i$ is 1. Work with the products $v_i x_i$."
            ),
            Slip((square - v**2 @ x) / 2, "On the diagonal, $x_i$ is squared as well as $v_i$."),
            Slip((square + diagonal) / 2, "Subtract the diagonal. Do not add it."),
        ],
        hint="Triangle = (square − diagonal) / 2. Start with the five products $v_i x_i$.",
        solution=[
            f"The products $v_i x_i$ are ${vector(products)}$.",
            f"The square is their sum, squared: ${factor(products.sum())}^2 = {shown(square)}$.",
            f"The diagonal is the sum of their squares: "
            f"${added(products**2)} = {shown(diagonal)}$.",
            f"$({shown(square)} - {shown(diagonal)}) / 2 = {shown(answer)}$.",
        ],
    )


def count_the_work(random: Random) -> Question:
    n, m, k = 1000 * random.randint(1, 10), random.randint(8, 41), one_of(random, [4, 5, 10])
    pairs = m * (m - 1) // 2
    return Question(
        given=f"A row has $n = {n}$ features, of which $m = {m}$ are not zero, and $k = {k}$. Both "
        r"ways of scoring it skip the zeros. One forms $v_{i\ell} v_{j\ell}$ for each pair and "
        r"factor. The linear-time form needs $v_{i\ell} x_i$ for each feature and factor.",
        ask="How many such products does each form? Give the pairwise way first.",
        answer=(pairs * k, m * k),
        slips=[
            Slip((2 * pairs * k, m * k), "Each pair counts once, not in both orders."),
            Slip((m * m * k, m * k), "Count only the triangle: no self-pairs, and no pair twice."),
            Slip(((pairs + m) * k, m * k), "A feature does not pair with itself."),
            Slip((pairs, m), "There is one product for each of the $k$ factors."),
            Slip((pairs * k, n * k), "The linear-time form skips the zeros too."),
            Slip((m * k, pairs * k), "Give the pairwise way first."),
        ],
        hint="$m$ features form $m(m-1)/2$ pairs.",
        solution=[
            rf"There are ${m} \cdot {m - 1} / 2 = {pairs}$ pairs: "
            rf"${pairs} \cdot {k} = {pairs * k}$ products.",
            rf"The linear-time form needs ${m} \cdot {k} = {m * k}$. Neither depends on $n$.",
        ],
    )


def _v(name: str, field: str) -> str:
    return rf"\mathbf{{v}}_{{\text{{{name}}},\text{{{field}}}}}"


def _meeting(first: str, its_field: str, second: str, other_field: str) -> str:
    return rf"\langle {_v(first, its_field)}, {_v(second, other_field)} \rangle"


def which_vectors_meet(random: Random) -> Question:
    g, h, third = pick(random, list(FIELDS), 3)
    i, j = one_of(random, FIELDS[g]), one_of(random, FIELDS[h])
    return multiple_choice(
        random,
        f"${_meeting(i, h, j, g)}$",
        {
            f"${_meeting(i, g, j, h)}$": "The fields are swapped. Each uses the *other's* field.",
            f"${_meeting(i, h, j, h)}$": f"{j} does not meet its own field here.",
            f"${_meeting(i, third, j, third)}$": f"Field {third} has no part in this pair.",
        },
        given=f"{ADVERT} {i} is in field {g}, and {j} in field {h}.",
        ask=f"What is an FFM's weight for the pair {i} × {j}?",
        solution=[
            f"{i} meets a feature of field {h}, so it uses ${_v(i, h)}$.",
            f"{j} meets a feature of field {g}, so it uses ${_v(j, g)}$.",
        ],
    )


def ffm_score(random: Random) -> Question:
    names, letters = [one_of(random, features) for features in FIELDS.values()], list(FIELDS)
    model = FFM(float(small(random, 1)[0]), np.zeros(3), small(random, 3, 3, 2), np.arange(3))
    V, answer = model.V, model.score(np.ones(3))
    weights = {f"{names[i]} × {names[j]}": model.pair_weight(i, j) for i, j in PAIRS}
    return Question(
        given=f"{ADVERT} The row is {', '.join(names)}, each with $x_i = 1$. An FFM's bias and "
        f"linear terms add up to ${shown(model.w0)}$, and these are its vectors."
        + table(
            ["Feature", *(f"for {letter}" for letter in letters)],
            [[f"{name} ({letters[i]})", *V[i]] for i, name in enumerate(names)],
        ),
        ask=r"What is its raw score $\hat y$?",
        answer=answer,
        slips=[
            Slip(
                model.w0 + sum(V[i, i] @ V[j, j] for i, j in PAIRS),
                "The fields are swapped. A feature uses its vector for the *other's* field.",
            ),
            Slip(
                model.w0 + sum(V[i, j] @ V[j, j] for i, j in PAIRS),
                "A pair's two vectors come from different columns: each is for the other's field.",
            ),
            Slip(answer - model.w0, "Those are the pairs. Add the bias and the linear terms."),
            Slip(2 * answer - model.w0, "Each pair counts once."),
            Slip(answer - model.pair_weight(0, 2), f"Do not forget {names[0]} × {names[2]}."),
        ],
        hint=r"A pair's weight is $\langle \mathbf{v}_{i,f(j)}, \mathbf{v}_{j,f(i)} \rangle$. "
        "Three of the nine vectors are not used.",
        solution=[
            *(
                f"${_meeting(names[i], letters[j], names[j], letters[i])} = "
                f"{dot_product(V[i, j], V[j, i])}$."
                for i, j in PAIRS
            ),
            rf"$\hat y = {added([model.w0, *weights.values()])} = {shown(answer)}$.",
        ],
        terms={"Linear part": model.w0} | weights,
    )


def ffm_size(random: Random) -> Question:
    n, f, k = 100 * random.randint(2, 20), random.randint(3, 11), one_of(random, [2, 4, 8])
    answer = 1 + n + n * f * k
    return Question(
        given=f"An FFM has $n = {n}$ features in $f = {f}$ fields, and $k = {k}$. It has a bias "
        "and linear weights, and stores a vector for every feature and every field.",
        ask="How many parameters does it have in all?",
        answer=answer,
        slips=[
            Slip(1 + n + n * k, "That is an FM. Here a feature has one vector for each field."),
            Slip(n * f * k, "Those are the vectors. Add the linear weights and the bias."),
            Slip(answer - 1, "One short: the bias $w_0$."),
            Slip(answer - n * k, "The vector for a feature's own field is stored too."),
            Slip(1 + n * f + n * f * k, "A feature has one linear weight, whatever it meets."),
        ],
        hint="Count $w_0$, the $w_i$ and the entries of the vectors separately.",
        solution=[rf"$1 + n + nfk = 1 + {n} + {n} \cdot {f} \cdot {k} = {answer}$."],
    )
