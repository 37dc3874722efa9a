import streamlit as st

from fm_app import controls, lesson, step_equations
from fm_app.charts import descent, palette
from fm_app.charts.waterfall import plain
from fm_core.data.papers import FILMS
from fm_core.lessons import one_step, starts
from fm_core.lessons.one_step import FEATURES, USERS, Loss
from fm_core.models import kernels
from fm_core.recommending.losses import bpr_loss, bpr_weight

LOSSES: list[Loss] = ["squared", "logistic", "pairwise"]
RATES = [0.01, 0.02, 0.05, 0.1, 0.2, 0.3, 0.5, 1.0]

lesson.question(
    "Stochastic gradient descent (SGD) takes one row, measures the error, and nudges the "
    "parameters to shrink it."
)


def feature(label: str, key: str, names: list[str], default: str | None = None) -> int:
    label = palette.in_markdown(label, palette.field_colour(int(names[0] in FILMS)))
    return FEATURES.index(controls.choice(label, key, names, default, style="select", width=140))


with st.container(horizontal=True):
    loss = controls.choice("Loss", "loss", LOSSES, format_func=str.capitalize)
    user = feature("User", "user", USERS)
    film = feature("Liked film" if loss == "pairwise" else "Film", "film", FILMS)
    if loss == "squared":
        stars = controls.choice("Rating, y", "y", [1, 2, 3, 4, 5], 5)
        example = one_step.Example(loss, user, film, stars)
    elif loss == "logistic":
        liked = controls.choice("Liked, y", "liked", [0, 1], 1)
        example = one_step.Example(loss, user, film, liked)
    else:
        others = [name for name in FILMS if name != FEATURES[film]]
        rival = feature("Rival film", "rival", others, "Star Trek")
        example = one_step.Example(loss, user, film, rival=rival)

knobs, left, right = st.columns([2, 4, 4], gap="medium")
with knobs:
    usual_rate = 0.1 if loss == "squared" else 0.5  # an error in stars is larger than in chances
    rate = controls.steps("Learning rate, η", "rate", RATES, usual_rate)
    times = controls.slider("Steps on this example", "step", 1, 10, 1)
    l2 = controls.steps(
        "L2 penalty, λ",
        "l2",
        [0.0, 0.1, 0.2, 0.5, 1.0],
        0.0,
        disabled=loss == "pairwise",
        help="It pulls the active features towards zero. The pairwise step here has none.",
    )
    zero = controls.toggle("Start vectors at zero", "zero")

steps = one_step.repeat(one_step.starting_model(loss, zero), example, rate, l2, times)
step = steps[-1]
names = [FEATURES[i] for i in example.active]
moved = f"Step {len(steps)} moves {step.n_moved} of {one_step.parameters(step.after).size} numbers"
old_loss, new_loss = map(plain, step.losses)
with left:
    st.markdown(f"**{moved}**")
    lesson.chart(
        descent.moving_vectors(steps),
        f"{names[0]}'s vector goes from {descent.pair_text(step.before.V[user])} to "
        f"{descent.pair_text(step.after.V[user])}. Only {', '.join(names)} can move.",
    )
    st.caption("Dotted: before. Solid: after. Grey: not in this example.")
with right:
    st.markdown(f"**The loss goes from {old_loss} to {new_loss}**")
    lesson.chart(
        descent.loss_slope(step),
        f"The loss curve has the slope {plain(step.error)} at the score {plain(step.scores[0])}. "
        f"The step takes the score to {plain(step.scores[1])} and the loss to {new_loss}.",
    )
    if len(steps) < times:
        st.caption(f"**Diverged.** The vectors ran away at step {len(steps)}. Lower η.")
    elif step.overshot:
        st.caption("**Overshot.** The step jumped over the lowest point. A lower η would not.")
    elif step.losses[1] > step.losses[0] + 0.005:
        unpenalised = one_step.take_step(step.before, example, rate, l2=0.0)
        st.caption(
            "**Diverging.** The step was so long that the loss rose. Lower η."
            if unpenalised.losses[1] > step.losses[0]
            else "The loss rose: here the penalty λ pulls harder than the error."
        )
    else:
        st.caption("The steeper the slope, the longer the step.")

lesson.section("The step, in four lines")
first, second = st.columns(2, gap="medium")
with first:
    if loss == "pairwise":
        st.markdown(r"**1. Score both films.** $d$ is the liked film's lead in the score $\hat y$.")
    else:
        st.markdown(r"**1. Predict** $\hat y$ from the weights $w$ and the vectors $\mathbf v$.")
    st.latex(step_equations.prediction(step))
with second:
    sigmoid = r" The sigmoid $\sigma$ turns a score into a chance." * (loss != "squared")
    st.markdown(f"**2. Measure the error** $e$: the slope of the loss $L$.{sigmoid}")
    st.latex(step_equations.error(step))
third, fourth = st.columns(2, gap="medium")
with third:
    slope = f"the slope of $L$ in {names[0]}'s vector" + r", plus $\lambda \mathbf v$" * (
        step.l2 > 0
    )
    st.markdown(rf"**3. Find the gradient** $\mathbf g$: {slope}.")
    st.latex(step_equations.gradient(step))
with fourth:
    st.markdown(r"**4. Step against it,** by the learning rate $\eta$.")
    st.latex(step_equations.update(step))

lesson.section("Only the active features move")
st.html(descent.parameter_table(step, f"Every parameter, before and after. {moved}."))
left, right = st.columns(2, gap="medium", vertical_alignment="center")
left.latex(
    r"\begin{aligned}\frac{\partial \hat y}{\partial w_0} &= 1 \qquad "
    r"\frac{\partial \hat y}{\partial w_i} = x_i \\[4pt] "
    r"\frac{\partial \hat y}{\partial \mathbf v_i} &= x_i \sum_{j \ne i} x_j \mathbf v_j"
    r"\end{aligned}"
)
with right:
    lesson.prose(
        r"""
        Each slope of $L$ is $e$ times one of these. That of feature $i$ has its value $x_i$ in
        front, so where $x_i = 0$ there is nothing to compute. A step takes the same work with
        seven features or seven million. The penalty adds $\lambda$ times the parameter itself, and
        it too reaches only the active features.
        """
    )

lesson.guess(
    "Linear regression is happy to start from zero. Start every vector of an FM at zero, and "
    "train for a long time. What do the vectors do?",
    ["Learn as usual", "Learn, but slowly", "Never move"],
    "Never move",
    "A vector's gradient is made of the *other* vectors in the row. They are all zero, so the "
    "step is zero, and so is the next. The FM stays a linear model. Try a start of 0 below.",
)

lesson.section("Where should the vectors start?")
left, right = st.columns([2, 3], gap="medium")
with left:
    scale = controls.steps(
        "Size of the random start", "start", [0.0, 0.0001, 0.001, 0.01, 0.1], 0.1
    )
    fm, linear = (step_equations.run_on_ratings(kind, scale) for kind in ("FM", "Linear"))
    outcome = (
        f"After {starts.N_EPOCHS} epochs the longest vector has length {fm.longest_vector:.2f}. "
        f"FM's error is {fm.rmse[-1]:.2f} stars, and the linear model's {linear.rmse[-1]:.2f}."
    )
    st.markdown(outcome)
    lesson.prose(
        """
        An epoch is one step for each of the FM paper's seven ratings. The error is the root mean
        square (RMSE). The smaller the start, the longer the FM follows the linear model.
        """
    )
with right:
    lesson.chart(descent.escape_from_zero(fm.rmse, linear.rmse), outcome)

lesson.section("Three losses, one step")
chances = step_equations.beside_logistic_regression()
gap = 100 * (chances.ours - chances.theirs).abs().max()
stories = {
    "squared": (
        r"e = \hat y - y",
        "For numbers, such as ratings. Without the vectors, this is linear regression.",
    ),
    "logistic": (
        r"e = \sigma(\hat y) - y",
        "For yes or no, such as clicks. Without the vectors, this is logistic regression: on the "
        "FFM paper's click table, our chances then match scikit-learn's `LogisticRegression` to "
        f"{gap:.2f} percentage points.",
    ),
    "pairwise": (
        r"e = \sigma(d) - 1",
        "For ranking, when all you have is likes (BPR; Rendle and others, 2009). A liked film "
        "should lead a rival. $w_0$ and the user's weight cancel in the lead $d$, and stay put.",
    ),
}
for column, (name, (error, story)) in zip(st.columns(3, border=True), stories.items(), strict=True):
    with column:
        st.markdown(f"**{name.capitalize()}:** ${error}$")
        lesson.prose(story)
controls.link("/playground", "Watch thousands of these steps")

lesson.code(one_step.take_step, kernels.loss_and_slope, kernels.step_row, bpr_loss, bpr_weight)
lesson.takeaway(
    "A step moves only the row's own features. Each vector moves along its partners' vectors, "
    "by the error times the learning rate."
)
