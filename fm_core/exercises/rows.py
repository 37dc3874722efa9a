"""Questions on encoding, fields and unseen pairs."""

import numpy as np

from fm_core.data.papers import FILMS
from fm_core.exercises.question import (
    TWO_DECIMALS,
    Question,
    Random,
    Slip,
    added,
    factor,
    multiple_choice,
    one_of,
    pick,
    shown,
    small,
    table,
)
from fm_core.lessons.design_matrix import one_rating, row_size
from fm_core.models.definitions import Poly2

USERS = ["Alice", "Bob", "Charlie", "Dana", "Emil"]


def encode_a_row(random: Random) -> Question:
    users, films = USERS[: random.randint(3, 5)], pick(random, FILMS, 4)
    user, film = random.randint(len(users)), random.randint(len(films))
    stars, month = random.randint(2, 6), random.randint(6, 25)
    x = one_rating(user + 1, film + 1, len(users), len(films))
    user_block, film_block = x[: len(users)], x[len(users) :]
    return Question(
        given=f"The columns are, in this order, the users ({', '.join(users)}), the films "
        f"({', '.join(films)}) and one column for the month, as a number.\n\n"
        f"In month {month}, **{users[user]}** gives **{films[film]}** {stars} stars.",
        ask=r"Write the row $\mathbf{x}$.",
        answer=(*x, month),
        slips=[
            Slip((*x, month, stars), "The stars are the target $y$. They are no part of the row."),
            Slip(
                (*user_block, *stars * film_block, month),
                "A film's column says only which film it is. The stars are the target $y$.",
            ),
            Slip((*film_block, *user_block, month), "The users' columns come first."),
            Slip((*x, 1), "The month is one column that holds a number, not a 1."),
            Slip(tuple(x), "One column is missing: the month."),
            Slip(
                (user + 1, film + 1, month),
                "Film 4 is not twice film 2. Give every user and every film a column of its own.",
            ),
        ],
        hint="Each block has a 1 for the user or film of this rating, and 0 for all others.",
        solution=[
            f"{users[user]} is user {user + 1}: {', '.join(map(shown, user_block))}.",
            f"{films[film]} is film {film + 1}: {', '.join(map(shown, film_block))}.",
            f"The month's column holds {month}. The stars stay outside, as $y = {stars}$.",
        ],
    )


def count_the_columns(random: Random) -> Question:
    users, films = 100 * random.randint(3, 10), 10 * random.randint(5, 30)
    rated = random.randint(3, 20)
    size = row_size(users, films, rated, ["rated", "time"])
    return Question(
        given=f"A service has {users} users and {films} films. A row has four blocks: the user, "
        f"the film, *other films rated*, and the month as one number. In this row, *other films "
        f"rated* holds {rated} films.",
        ask="Give the row's number of features $n$, then its number of non-zeros $m$.",
        answer=(size.n, size.m),
        slips=[
            Slip(
                (users + films + rated + 1, size.m),
                "All rows have the same columns, so *other films rated* needs one for every film.",
            ),
            Slip((size.n, 4), "*Other films rated* has a non-zero for each film that was rated."),
            Slip((size.n - 1, size.m - 1), "The month is a feature too, and it is not zero."),
            Slip((size.n + 1, size.m + 1), "The rating is the target, not a feature."),
            Slip((size.m, size.n), "Give $n$ first, then $m$."),
        ],
        hint="Go block by block: how wide is it, and how many of its entries are not zero?",
        solution=[
            f"The blocks' widths add up: $n = {added(size.widths.values())} = {size.n}$.",
            f"So do their non-zeros: $m = {added(size.non_zeros.values())} = {size.m}$.",
        ],
    )


def poly2_on_an_unseen_pair(random: Random) -> Question:
    (user, other_user), (film, other_film) = pick(random, USERS, 2), pick(random, FILMS, 2)
    w0, w, seen = 3.0, small(random, 4) / 4, small(random, 3) / 4
    W = np.zeros((4, 4))
    W[[0, 1, 1], [3, 2, 3]] = seen
    answer = Poly2(w0, w, W + W.T).score(np.array([1, 0, 1, 0]))
    pairs = [f"{user} × {other_film}", f"{other_user} × {film}", f"{other_user} × {other_film}"]
    return Question(
        given="A Poly2 model started with all weights at 0 and trained on three pairs. It now has "
        f"the bias $w_0 = {shown(w0)}$ and these weights."
        + table(["Feature", user, other_user, film, other_film], [["$w_i$", *w]])
        + table(["Pair", *pairs], [["$w_{ij}$", *seen]]),
        ask=f"What does it predict for {user} and {film}?",
        answer=answer,
        slips=[
            Slip(
                0, "Only the pair's own weight is 0. The bias and the linear weights still count."
            ),
            Slip(w0, f"{user} and {film} were each seen, so each has a linear weight."),
            Slip(answer - w0, "Add the bias $w_0$."),
            Slip(
                answer + seen[0] + seen[1],
                "A pair's weight counts only if both features are in the row. Poly2 "
                "shares nothing.",
            ),
        ],
        hint="Which terms have all their features in this row? What did training do to each?",
        solution=[
            f"No training row held both {user} and {film}, so their pair weight is still 0.",
            rf"That leaves the linear model: "
            rf"$\hat y = {added([w0, w[0], w[2], 0])} = {shown(answer)}$.",
        ],
    )


def fm_on_an_unseen_pair(random: Random) -> Question:
    (user, other_user), (film, other_film) = pick(random, USERS, 2), pick(random, FILMS, 2)
    (a, b), (c, wanted) = np.outer(small(random, 2), small(random, 2))
    return Question(
        given="An FM with $k = 1$ gives each feature a single number $v_i$, and each pair the "
        f"weight $v_i v_j$. It has learnt these pair weights. {user} has never rated {film}."
        + table(["", other_film, film], [[other_user, a, b], [user, c, "?"]]),
        ask=f"What weight does it give {user} × {film}?",
        answer=wanted,
        slips=[
            Slip(0, "That is Poly2's answer. In an FM both features already have their numbers."),
            Slip(b + c - a, "Pair weights are products, so compare the rows by ratio, not by gap."),
            Slip(a * b / c, f"The ratio is upside down. You need {user}'s over {other_user}'s."),
        ],
        hint=f"One column tells you how {user}'s number compares with {other_user}'s.",
        solution=[
            f"Both rated {other_film}. Its number cancels in the ratio of those weights, so "
            f"{user}'s number is ${shown(c)} / {factor(a)}$ times {other_user}'s.",
            f"The same ratio holds for every film: "
            rf"${shown(b)} \cdot {factor(c)} / {factor(a)} = {shown(wanted)}$.",
        ],
    )


def bin_a_number(random: Random) -> Question:
    tens = 10 * random.randint(1, 4)
    degrees = shown(tens + random.randint(51, 100) / 10)
    binned = bool(random.randint(2))
    as_bin, as_dummy = f"`T:{tens}:1`", f"`T:T:{degrees}`"
    wrong = {
        f"`T:{degrees}:1`": "That gives every temperature a feature of its own, seldom seen twice.",
        f"`T:{tens}:{degrees}`": "That mixes the two ways: a bin's value is 1.",
    }
    if binned:
        wrong[as_dummy] = "That is a dummy field: one feature, whose value is the number."
        wrong[f"`T:{tens + 10}:1`"] = f"That bin starts at {tens + 10}. Round down."
    else:
        wrong[as_bin] = "That is binning. A dummy field keeps the number as its value."
        wrong["`T:T:1`"] = "Every row would look the same: the temperature is lost."
    way = "binned by tens, each bin named after its lower edge" if binned else "a dummy field"
    return multiple_choice(
        random,
        as_bin if binned else as_dummy,
        wrong,
        given="An entry of a libffm line reads `field:feature:value`. The field T holds a "
        f"temperature, and is {way}.",
        ask=f"Which entry stands for {degrees} degrees?",
        solution=[
            f"{degrees} falls into the bin from {tens} to {tens + 10}. The bin is the feature, and "
            "its value is 1."
            if binned
            else "A dummy field has one feature, the same in every row. The number is its value."
        ],
    )


def merge_two_fields(random: Random) -> Question:
    sizes, k = 5 * random.randint(1, 9, 4), one_of(random, [2, 4, 5, 10])
    n, names = int(sizes.sum()), ["Publisher", "Advertiser", "Device", "Browser"]
    return Question(
        given=f"An FFM with $k = {k}$ stores a vector for every feature and every field. You merge "
        "Device and Browser into one field. Every feature keeps its column."
        + table(["Field", *names], [["Features", *sizes]]),
        ask="How many numbers do its vectors hold after the merge?",
        answer=n * 3 * k,
        slips=[
            Slip(n * 4 * k, "That is before the merge. How many fields are left?"),
            Slip(n * k, "That is an FM: it takes a merge of all fields to get there."),
            Slip(n * 2 * k, "Count a feature's own field too. Device now meets Browser there."),
            Slip(n * 3, "That counts vectors. Each holds $k$ numbers."),
        ],
        hint="Merging changes the number of fields $f$, and not the number of features $n$.",
        solution=[
            f"The features stay: $n = {added(sizes)} = {n}$. The fields go from 4 to $f = 3$.",
            rf"$n f k = {n} \cdot 3 \cdot {k} = {n * 3 * k}$.",
        ],
    )


def what_linear_misses(random: Random) -> Question:
    (a, b), (c, true) = random.randint(2, 11, (2, 2)) / 2
    users, films = pick(random, USERS, 2), pick(random, FILMS, 2)
    answer = b + c - a
    return Question(
        given="A linear model on user and film fits three of these ratings exactly. The bold one "
        "was held out."
        + table(["", *films], [[users[0], a, b], [users[1], c, f"**{shown(true)}**"]]),
        ask="What raw score does it give the held-out pair?",
        answer=answer,
        slips=[
            Slip(true, "It never saw that rating, and has no pair term to fit it with."),
            Slip(c + a - b, f"Check the direction of the step from {films[0]} to {films[1]}."),
            Slip(b * c / a, "A linear model adds its weights. It does not multiply them."),
        ],
        hint="In a linear model, changing the film changes every user's score by the same amount.",
        solution=[
            f"For {users[0]}, going from {films[0]} to {films[1]} adds ${shown(b - a)}$.",
            f"With no pair term, it adds the same for {users[1]}: "
            f"${added([c, b - a])} = {shown(answer)}$.",
            f"It misses by {shown(abs(true - answer))}. Only a model with pairs can fit all four.",
        ],
    )


def rows_for_each_weight(random: Random) -> Question:
    sites, adverts = pick(random, [50, 100, 200, 400, 500], 2)
    n_rows = 1000 * one_of(random, [10, 20, 40, 50])
    for_pair, for_vector = n_rows / (sites * adverts), n_rows / sites
    return Question(
        given=f"A log has {n_rows:,} rows. Each holds one of {sites} publishers and one of "
        f"{adverts} advertisers, all equally likely.",
        ask="On average, how many rows train one of Poly2's publisher × advertiser weights, and "
        "how many train one publisher's FM vector? Give both, in that order.",
        answer=(for_pair, for_vector),
        tolerance=TWO_DECIMALS,
        slips=[
            Slip((for_vector, for_pair), "Give Poly2's figure first."),
            Slip((for_pair, for_pair), "A vector learns from every row that its feature is in."),
            Slip((for_pair, n_rows / adverts), "The second figure is for a publisher's vector."),
            Slip(
                (for_pair, n_rows / (sites + adverts)),
                "Every row has a publisher, so the rows are shared among the publishers alone.",
            ),
        ],
        hint="A weight learns only from rows in which all of its features are active.",
        solution=[
            rf"There are ${sites} \cdot {adverts} = {sites * adverts}$ pairs, so a pair's weight "
            f"gets ${n_rows} / {sites * adverts} = {shown(for_pair)}$ rows.",
            f"A publisher's vector gets ${n_rows} / {sites} = {shown(for_vector)}$. That is why an "
            "FM copes with sparse data.",
        ],
    )
