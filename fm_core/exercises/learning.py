"""Questions on training steps, learning curves and the choice of settings."""

from dataclasses import replace
from functools import partial

import numpy as np
from scipy.special import expit

from fm_core.data.planted import plant
from fm_core.exercises.question import (
    TWO_DECIMALS,
    Curves,
    Question,
    Random,
    Slip,
    dot_product,
    factor,
    multiple_choice,
    one_of,
    shown,
    small,
    table,
    vector,
)
from fm_core.models.definitions import FM, Linear
from fm_core.models.trainer import Examples, Settings, Trainer, one_step

N_EPOCHS, NOISE = 12, 0.3
_ROOMY = Settings(n_factors=16, learning_rate=0.06, solver="sgd", clip=False)


def step_a_vector(random: Random) -> Question:
    model, x = FM(3.0, np.zeros(2), small(random, 2, 2) / 2), np.ones(2)
    y, eta = random.randint(1, 6), one_of(random, [0.1, 0.2])
    (user, film), score = model.V, model.score(x)
    after = one_step(model, x, y, Settings(learning_rate=eta, solver="sgd"))
    assert isinstance(after, FM)
    error, move = score - y, after.V[0] - user
    return Question(
        given=rf"A row holds one user and one film, each with $x_i = 1$, and $y = {y}$. An FM has "
        rf"$w_0 = 3$, all $w_i = 0$, $\mathbf{{v}}_\text{{user}} = {vector(user)}$ and "
        rf"$\mathbf{{v}}_\text{{film}} = {vector(film)}$. The loss is "
        rf"$L = \frac12 (\hat y - y)^2$, "
        rf"the learning rate is $\eta = {eta}$, and there is no regularisation.",
        ask="What is the user's vector after one SGD step? Give both numbers, to two decimals.",
        answer=tuple(after.V[0]),
        tolerance=TWO_DECIMALS,
        slips=[
            Slip(tuple(user - move), "That step goes uphill. Subtract the gradient."),
            Slip(tuple(user - eta * error * user), "The user's gradient is the *film's* vector."),
            Slip(
                tuple(user - eta * error * (user + film)),
                "A feature does not pair with itself: leave its own vector out of the sum.",
            ),
            Slip(tuple(user + move / eta), r"Multiply the gradient by the learning rate $\eta$."),
            Slip(tuple(user + 2 * move), r"The $\frac12$ in the loss cancels the 2 of the square."),
            Slip(tuple(move), "That is the change. Add it to the old vector."),
        ],
        hint=r"Find the error $\hat y - y$. Then ask how $\hat y$ changes with the user's vector.",
        solution=[
            rf"The dot product is ${dot_product(user, film)}$, so $\hat y = {shown(score)}$ and "
            rf"the error is $\hat y - y = {shown(error)}$.",
            f"The gradient is the error times the film's vector: ${vector(error * film)}$.",
            rf"${vector(user)} - {eta} \cdot {vector(error * film)} = {vector(after.V[0])}$.",
        ],
    )


def step_with_a_penalty(random: Random) -> Question:
    w, x, y = float(small(random, 1)[0]), one_of(random, [2, 3]), random.randint(2)
    eta, l2 = one_of(random, [0.1, 0.2]), one_of(random, [0.1, 0.2, 0.5])
    settings = Settings("Linear", "classification", learning_rate=eta, l2=l2, solver="sgd")
    even_odds = Linear(-w * x, np.array([w]))
    answer, slope = float(one_step(even_odds, np.array([x]), y, settings).w[0]), 0.5 - y
    gradient = slope * x + l2 * w
    return Question(
        given=rf"A click model gives a row the raw score $\hat y = 0$. The truth is $y = {y}$. One "
        rf"feature has $x_i = {x}$ and $w_i = {shown(w)}$. The loss is the log loss plus "
        rf"$\frac\lambda2 w_i^2$, with $\lambda = {l2}$. The learning rate is $\eta = {eta}$.",
        ask="What is $w_i$ after one SGD step?",
        answer=answer,
        slips=[
            Slip(w - eta * slope * x, r"The penalty adds $\lambda w_i$ to the gradient."),
            Slip(w - eta * (slope + l2 * w), "$x_i$ is not 1. It multiplies the error."),
            Slip(
                w - eta * (l2 * w - y * x), r"The error is $\sigma(\hat y) - y$, not $\hat y - y$."
            ),
            Slip(w + eta * gradient, "That step goes uphill. Subtract the gradient."),
            Slip(w - eta * (l2 * w - slope * x), "The error is the prediction minus the truth."),
        ],
        hint=r"The gradient is $(\sigma(\hat y) - y)\, x_i + \lambda w_i$.",
        solution=[
            rf"$\sigma(0) = 0.5$, so the error is $0.5 - {y} = {slope}$.",
            rf"The gradient is ${slope} \cdot {x} + {l2} \cdot {factor(w)} = {shown(gradient)}$.",
            rf"${shown(w)} - {eta} \cdot {factor(gradient)} = {shown(answer)}$.",
        ],
    )


def log_loss_of_a_row(random: Random) -> Question:
    score, y = one_of(random, [-1, 1]) * random.randint(3, 26) / 10, random.randint(2)
    click = float(expit(score))
    truth = click if y else 1 - click
    answer = -float(np.log(truth))
    return Question(
        given=rf"A click model gives a row the raw score $\hat y = {score}$. The advert was "
        f"{'clicked' if y else 'not clicked'}.",
        ask="What is the log loss of this row, to two decimals? Use a calculator.",
        answer=answer,
        tolerance=TWO_DECIMALS,
        slips=[
            Slip(-np.log(1 - truth), "Use the probability of what really happened."),
            Slip(-answer, "A loss is never negative: it is *minus* the logarithm."),
            Slip(-np.log10(truth), "Use the natural logarithm, ln."),
            Slip(truth, "That is the probability of what happened. Now take minus its logarithm."),
        ],
        hint=r"First turn the score into a probability: $\sigma(z) = 1 / (1 + e^{-z})$.",
        solution=[
            rf"The chance of a click is $\sigma({score}) \approx {click:.4f}$, so what happened "
            f"had the probability {truth:.4f}.",
            rf"$-\ln {truth:.4f} \approx {answer:.2f}$. Even odds would cost "
            rf"$\ln 2 \approx {np.log(2):.2f}$.",
        ],
    )


def _real_curves(random: Random, settings: Settings, n_rows: int, noise: float) -> Curves:
    """An FM trained on planted data."""
    generator = np.random.default_rng(random.randint(2**31 - 1))
    world = plant((12, 12, 12), generator, linear_share=0.4)
    codes = world.draw_codes(n_rows + 400, generator)
    X, y = world.matrix(codes), world.draw_targets(codes, noise, generator)
    trainer = Trainer(settings, Examples(X[:n_rows], y[:n_rows]), None, random.randint(1000))
    curves = Curves([], [], {})
    for _ in range(N_EPOCHS):
        trainer.run_epoch()
        squares = (trainer.model.scores(X) - y) ** 2
        curves.training.append(round(float(squares[:n_rows].mean() ** 0.5), 3))
        curves.validation.append(round(float(squares[n_rows:].mean() ** 0.5), 3))
    return curves


def diagnose_a_run(random: Random) -> Question:
    runs = partial(_real_curves, random, noise=NOISE)
    overfit, held_back, unfinished = "It overfits", "It is held back", "It has not finished"
    looks = {
        overfit: "the training error is below the noise, and the validation error far above it",
        held_back: "both errors level off far above the noise, and close together",
        unfinished: "both errors are above the noise, and still falling steadily at the end",
    }
    remedies = {overfit: "raise λ or get more rows", held_back: "lower λ", unfinished: "train on"}
    truth = one_of(random, list(looks))
    if truth == overfit:
        curves = runs(_ROOMY, 100)
    elif truth == held_back:
        curves = runs(replace(_ROOMY, solver="adagrad", learning_rate=0.05, l2=2), 1000)
    else:
        curves = runs(replace(_ROOMY, learning_rate=0.0005), 1000)
    return multiple_choice(
        random,
        f"{truth}: {remedies[truth]}",
        {
            f"{other}: {remedies[other]}": f"In that case {look}. Is that what you see?"
            for other, look in looks.items()
            if other != truth
        },
        given=f"An FM trains on planted data. The noise is {NOISE}, so no model can expect an RMSE "
        "below that on new rows.",
        ask="What is wrong with this run?",
        curves=curves._replace(levels={"Noise": NOISE}),
        solution=[
            f"It ends with an RMSE of {curves.training[-1]:.2f} on the training rows and "
            f"{curves.validation[-1]:.2f} on the validation rows.",
            f"Here {looks[truth]}.",
        ],
    )


def when_to_stop(random: Random) -> Question:
    while True:  # until the lowest point can be seen
        curves = _real_curves(random, replace(_ROOMY, learning_rate=0.03), 250, noise=1)
        lowest, second = sorted(curves.validation)[:2]
        best = curves.validation.index(lowest) + 1
        if second - lowest > 0.0025 and curves.validation[-1] - lowest > 0.04:
            break
    return Question(
        given="An FM with $k = 16$ and no regularisation trains on a few noisy rows."
        + table(
            ["Epoch", *map(str, range(1, N_EPOCHS + 1))],
            [["Validation", *(f"{loss:.3f}" for loss in curves.validation)]],
        ),
        ask="Which epoch's model should early stopping keep?",
        answer=best,
        slips=[
            Slip(N_EPOCHS, "The last model fits the *training* rows best. What about new rows?"),
            Slip(best + 1, "There you notice the rise. Keep the model from before it."),
            Slip(lowest, "That is the error. The question asks for its epoch."),
        ],
        hint="Only the validation rows tell you how the model does on rows that it has not seen.",
        curves=curves,
        solution=[
            f"The validation error is lowest in epoch {best}, at {lowest:.3f}.",
            f"By the end the training error has fallen to {curves.training[-1]:.3f}, but the "
            f"validation error is up at {curves.validation[-1]:.3f}: the model has learnt noise.",
        ],
    )


def what_to_report(random: Random) -> Question:
    sizes, best = [2, 4, 8, 16, 32], random.randint(1, 4)
    training = 0.9 - np.cumsum(random.randint(3, 9, 5)) / 100
    validation = (random.randint(88, 93) + 2 * abs(np.arange(5) - best)) / 100
    test = validation + random.randint(-2, 4, 5) / 100
    errors = {"Training": training, "Validation": validation, "Test": test}
    return Question(
        given="Suppose that five FMs have these RMSEs. You have to choose $k$, and say how well "
        "your model will do on new rows."
        + table(
            ["$k$", *map(str, sizes)],
            [[rows, *(f"{error:.2f}" for error in line)] for rows, line in errors.items()],
        ),
        ask="Which RMSE do you report?",
        answer=test[best],
        slips=[
            Slip(
                test.min(), "You chose $k$ by the test rows, so they no longer stand for new ones."
            ),
            Slip(validation[best], "Right model. But the rows that chose it tend to flatter it."),
            Slip(
                training[-1], "A bigger model fits its training rows better. That proves nothing."
            ),
            Slip(sizes[best], "That is the right $k$. Which RMSE do you report for it?"),
        ],
        hint="One kind of rows is for choosing, and another for reporting.",
        solution=[
            f"The validation rows choose: their error is lowest at $k = {sizes[best]}$.",
            f"The test rows had no say in that, so they give the honest figure: {test[best]:.2f}.",
        ],
    )
