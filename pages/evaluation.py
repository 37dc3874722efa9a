"""The protocol changes the score, and a high AUC is not a good list."""

from dataclasses import replace

import streamlit as st

from fm_app import controls, escape, evaluation_runs, lesson, movies
from fm_app import written_sums as tex
from fm_app.charts import protocols
from fm_app.evaluation_runs import RESULTS
from fm_core.lab import mistakes, ranked_list
from fm_core.lab.mistakes import MAX_SAMPLED, Score, Scores, Training
from fm_core.recommending import losses

SIZES = {"small": mistakes.SMALL, "recipe": mistakes.RECIPE}
SWITCHES = ["positional", "ids", "all", "seen", "random", "nobase", "nol2"]
PLACES = [1, 3, 10, 30, 100, 300, 1000, 3000, 8000]
N_DUDS = 10


def reported(training: Training, seen_listed: bool = False) -> Scores | None:
    found = RESULTS.get(training)
    return found and (found.seen_listed if seen_listed else found.seen_hidden)


def compared(score: Score, other: Score) -> str:
    auc, precision = (score.against(other, metric) for metric in ("auc", "precision"))
    return f"AUC is **{auc}** and precision@10 is **{precision}**"


engine = mistakes.available_engine()
lesson.question("Tutorials hand round one LightFM recipe. Switch on its mistakes, one at a time.")

switches, board = st.columns([3, 7], gap="medium")
settings = st.container(horizontal=True, vertical_alignment="bottom", gap="medium")
with settings:
    meant = controls.choice("Learning rate meant", "rate", [0.05, 0.01])
    size = SIZES[
        controls.choice(
            "Factors × epochs",
            "size",
            SIZES,
            format_func=lambda name: "{} × {}".format(*SIZES[name]),
            help="The recipe's own size takes about half a minute a model, the first time.",
        )
    ]
    controls.preset("Make every mistake", dict.fromkeys(SWITCHES, True))
    controls.preset("Make none", {})
small = size == mistakes.SMALL
with switches, st.container(gap="xsmall"):
    positional = controls.toggle("Rate passed by position", "positional")
    phantom = controls.toggle(
        "Ids from `range(max + 1)`",
        "ids",
        disabled=not small,
        help=None if small else "Off at this size: the model would need half a gigabyte.",
    )
    every_rating = controls.toggle("Every rating is a like", "all")
    weighted = controls.toggle("… with stars as weights", "weights", disabled=not every_rating)
    seen_listed = controls.toggle("Seen films stay in the list", "seen")
    random_split = controls.toggle("Random split", "random")
    no_baseline = controls.toggle("No baseline", "nobase")
    no_l2 = controls.toggle("No regularisation", "nol2")

sound, default = Training(engine, size, meant), Training(engine)
current = Training(
    engine,
    size,
    mistakes.rate_when_positional(meant) if positional else meant,
    phantom_films=phantom and small,
    every_rating=every_rating,
    stars_as_weights=every_rating and weighted,
    random_split=random_split,
    no_l2=no_l2,
)
with settings.container(width="stretch"):
    evaluation_runs.request(
        [sound, current, default],
        [*(current.one_switch_away() if small else []), *evaluation_runs.first_run(engine)],
    )

clean, now = reported(sound), reported(current, seen_listed)
fair = RESULTS[current].fair if now else None
if not (clean and now and fair):
    verdict = "These scores appear when their models have been trained."
elif current == sound and not seen_listed:
    verdict = f"Against popularity, {compared(*now)}."
    if positional:
        verdict = f"**Nothing changed**: {meant} is also the default rate, so the slip is hidden."
    if no_baseline:
        verdict = "**No number changed.** But is this model any good? You can no longer tell."
else:
    verdict = f"Against no mistakes, the reported {compared(now.model, clean.model)}."
    if fair != now:
        verdict += f" Rescored, {compared(fair.model, clean.model)}."
    if random_split:
        verdict += " No rescoring can undo a random split."
with board:
    rows = {"No mistakes": clean, "<b>As reported</b>": now, "Same model,<br>rescored": fair}
    told = f"AUC {now.model.auc:.3f}, precision@10 {now.model.precision:.3f}. " if now else ""
    lesson.chart(
        protocols.scoreboard(rows, engine, not no_baseline), told + verdict.replace("*", "")
    )
    st.markdown(verdict)
st.caption(
    f"Engine: **{engine}**"
    + ("" if engine == "LightFM" else ", our own, as LightFM is not installed here")
    + ". WARP on MovieLens ids. *Rescored*: on real films and ratings of 4 or more, with seen "
    "films hidden. Whiskers are two standard errors over users; a smaller gap is “about the same”."
)
lesson.prose(
    """**AUC** is the chance that a held-out like outranks a film that the user has not liked;
    guessing gives 0.5. **Precision@10** is the share of a user's top ten that are held-out likes.
    **Popularity** gives everybody the most liked films. With no mistakes, the last fifth of each
    user's ratings is held out."""
)
if default not in RESULTS:
    lesson.stop()

lesson.section("Each mistake on its own")
n_films, n_ids = RESULTS[default].n_films, int(movies.movielens().items.index.max()) + 1
alone = {
    "No mistakes": reported(default),
    "Rate by position": reported(
        Training(engine, mistakes.SMALL, mistakes.rate_when_positional(0.05))
    ),
    "Ids from a range": reported(replace(default, phantom_films=True)),
    "Every rating": reported(replace(default, every_rating=True)),
    "Seen films stay": reported(default, seen_listed=True),
    "Random split": reported(replace(default, random_split=True)),
    "No regularisation": reported(replace(default, no_l2=True)),
}
picture, notes = st.columns([6, 5], gap="medium")
with picture:
    lesson.chart(
        protocols.scoreboard(alone, engine, row_height=64),
        " ".join(
            f"{name}: AUC {s.model.auc:.3f}, precision {s.model.precision:.3f}."
            for name, s in alone.items()
            if s
        ),
    )
    st.caption("As reported, with {} factors, {} epochs and a rate of 0.05.".format(*default.size))
with notes:
    lesson.prose(
        f"""**Rate by position.** `LightFM(150, 0.05)` hands 0.05 to an unrelated argument, and the
        rate stays at its default. That is 0.05 too, so nothing changes until you mean another.

        **Ids from a range.** {1 - n_films / n_ids:.0%} of the {n_ids:,} ids are no film. They are
        easy to outrank, even for popularity, and they waste WARP's draws.

        **Every rating.** The model now predicts what people watch, and has more targets to hit.
        Stars as weights barely help: LightFM caps weight × pull at 10, so from 1.5 stars up they
        all count the same.

        **Seen films stay.** Training likes fill the top ten, and count as misses.

        **Random split.** The model learns from what each user did *after* the test. The test also
        gets easier, as popularity's rise shows.

        **No regularisation.** A small, brief model has little room to overfit. Try the recipe's
        size above."""
    )

lesson.section("One user's list")
test_likes, titles = evaluation_runs.held_out_likes(), movies.labels()
rankers = dict(zip([engine, "Popularity"], evaluation_runs.sound_rankers(engine), strict=True))
with st.container(horizontal=True, vertical_alignment="bottom", gap="medium"):
    users = test_likes["user"].unique().tolist()
    user = controls.choice("User", "user", users, 8, style="select", width=120)
    ranker = controls.choice("Ranked by", "by", rankers)
    k = controls.choice("Films shown, K", "top", [5, 10, 20], 10)
    duds = controls.toggle(f"Put {N_DUDS} duds on top", "duds")
honest = ranked_list.ranked_list(rankers[ranker], user, test_likes)
spoilt = honest.with_duds_on_top(N_DUDS)
ranked = spoilt if duds else honest
hits, n_likes = ranked.hits(k), len(ranked.places)
(gain, best_gain), (right, pairs) = ranked.gains(k), ranked.pairs()

picture, top = st.columns([7, 4], gap="medium")
with picture:
    lesson.chart(
        protocols.whole_list(
            ranked, k, titles[ranked.items[ranked.liked]].map(escape.plotly).tolist()
        ),
        f"User {user} has {n_likes} held-out likes among {len(ranked.items):,} films, and {hits} "
        f"of them are in the first {k}. AUC is {ranked.auc():.3f}.",
    )
    st.markdown(
        rf"""| Metric | What it counts | This list |
|---|---|---|
| Precision@{k} | hits ÷ films shown | ${hits} / {k} = \mathbf{{{ranked.precision(k):.2f}}}$ |
| Recall@{k} | hits ÷ held-out likes | ${hits} / {n_likes} = \mathbf{{{ranked.recall(k):.2f}}}$ |
| NDCG@{k} | $\sum_\text{{hits}} 1/\log_2(\text{{place}}+1)$ ÷ the best possible | """
        rf"${gain:.2f} / {best_gain:.2f} = \mathbf{{{gain / best_gain:.2f}}}$ |"
        "\n| AUC | (like, other film) pairs in the right order ÷ all such pairs | "
        + rf"${right:,} / {pairs:,} = \mathbf{{{ranked.auc():.3f}}}$ |".replace(",", "{,}")
    )
top.markdown(
    "\n".join(
        f"1. **★ {escape.markdown(title)}**" if hit else f"1. {escape.markdown(title)}"
        for title, hit in zip(titles[ranked.items[:k]], ranked.liked, strict=False)
    )
)
lesson.guess(
    f"Move this list's {N_DUDS} worst films to the very top, so that the top ten is worthless. "
    "What happens to its AUC?",
    ["It falls to 0.5", "It falls by about 0.1", "It barely moves"],
    "It barely moves",
    f"From {honest.auc():.4f} to {spoilt.auc():.4f}. Each like is passed by {N_DUDS} films out of "
    f"{len(honest.items):,}, and AUC counts a place at the top no more than one at the bottom.",
)

lesson.section("WARP against BPR")
lesson.prose(
    f"""Likes alone give nothing to push down, so both losses draw a **negative**: a random film
    that the user has not liked. They pull the two apart. **BPR** takes the first draw, however
    easy. **WARP** keeps drawing, up to {MAX_SAMPLED} times, until a film scores above the like or
    less than {losses.WARP_MARGIN:g} below it. A quick find means many rivals, so it pulls harder.
    The scores here are user {user}'s, from the model with no mistakes."""
)
scores = rankers[engine].recommend(user, n_films)["score"].to_numpy()
places = [place for place in PLACES if place <= len(scores)]
with st.container(horizontal=True, vertical_alignment="bottom", gap="medium"):
    place = controls.steps("Suppose that a liked film is at place", "place", places, 300, width=360)
    seed = controls.setting("draw", range(100), 0)
    controls.preset("Draw again", {"draw": (seed + 1) % 100}, reset=False, icon=":material/casino:")
margins = ranked_list.margins_at(scores, place)
draws = ranked_list.draw_negatives(margins, MAX_SAMPLED, seed)
means = [ranked_list.mean_pulls(ranked_list.margins_at(scores, p), MAX_SAMPLED) for p in places]
n_draws, mean = len(draws.margins), means[places.index(place)]

one_draw, on_average = st.columns(2, gap="medium")
with one_draw:
    found = f"finds a rival at draw {n_draws}" if draws.warp_pull else "finds no rival"
    lesson.chart(
        protocols.negatives(draws, MAX_SAMPLED, (-margins.max(), -margins.min())),
        f"BPR takes the first draw and pulls with {draws.bpr_pull:.2f}. WARP {found}.",
    )
with on_average:
    lesson.chart(
        protocols.pulls(places, means, place),
        f"At place {place}, WARP pulls with {mean['WARP']:.0%} of its maximum on average, and BPR "
        f"with {mean['BPR']:.0%}.",
    )
warp_now = rf"\ln(1 + \lfloor {len(margins)}/{n_draws} \rfloor) = {draws.warp_pull:.2f}"
for column, (loss, symbols, numbers) in zip(
    st.columns(2, gap="medium"),
    [
        (
            "BPR",
            r"\sigma(\hat y_\text{negative} - \hat y_\text{like})",
            rf"\sigma({-draws.margins[0]:.2f}) = {draws.bpr_pull:.2f}",
        ),
        (
            "WARP",
            r"\ln(1 + \lfloor \text{other films}/\text{draws} \rfloor)",
            warp_now if draws.warp_pull else r"0 \text{: no rival, so no step}",
        ),
    ],
    strict=True,
):
    column.latex(tex.aligned(rf"&\text{{{loss}'s pull}}", f"&= {symbols}", f"&= {numbers}"))
lesson.prose(
    r"""$\hat y$ is a score and $\sigma$ the sigmoid. A random film is usually far behind a good
    like, so BPR loses interest early. WARP hunts for the few films that still compete. These are
    FMRanker's rules; LightFM's WARP is nearly the same, and its BPR favours popular films
    as negatives."""
)
by_loss = {"WARP": reported(default), "BPR": reported(replace(default, loss="bpr"))}
if by_loss["WARP"] and by_loss["BPR"]:
    outcome = f"Trained with BPR instead, {compared(by_loss['BPR'].model, by_loss['WARP'].model)}."
    lesson.chart(protocols.scoreboard(by_loss, engine, row_height=56), outcome.replace("*", ""))
    st.markdown(outcome)

lesson.code(
    mistakes.train, mistakes.measure, ranked_list.RankedList, losses.bpr_weight, losses.warp_weight
)
lesson.takeaway(
    "A score means something only with its protocol and a baseline beside it. "
    "For a top ten, measure the top ten."
)
