"""The pipeline's last three steps: train, measure and recommend."""

from typing import Any

import streamlit as st

from fm_app import controls, lesson
from fm_app.charts import pipeline_steps as charts
from fm_app.recommender import lists, training
from fm_app.recommender.training import OPTIONS, Scene
from fm_core.recommending import film_lists, pipeline

WAITING = "This appears after the first epoch."


def _presets(engine: str) -> None:
    common = pipeline.common_recipe(engine)
    training.preset("A good default", pipeline.good_default(engine))
    training.preset(f"The common recipe: k = {common.k}, {common.epochs} epochs", common)


def _settings(recipe: pipeline.Recipe) -> None:
    default = pipeline.good_default(recipe.engine)

    def slider(label: str, key: str, **keywords: Any) -> None:
        controls.steps(label, key, OPTIONS[key], getattr(default, key), **keywords)

    with st.container(horizontal=True, vertical_alignment="bottom", gap="medium"):
        controls.choice("Engine", "engine", training.engines())
        losses = pipeline.ENGINES[recipe.engine].losses
        controls.choice("Loss", "loss", losses, default.loss, format_func=training.loss_name)
        controls.toggle(
            "Weigh likes by their stars",
            "weights",
            disabled=recipe.loss == "warp-kos",
            help="The weights are scaled to at most 1. LightFM's k-OS takes none.",
        )
    columns = st.columns(5)
    with columns[0]:
        slider("Factors, k", "k", help="LightFM calls them components.")
    with columns[1]:
        slider("Epochs", "epochs")
    with columns[2]:
        slider("Learning rate, η", "rate")
    with columns[3]:
        slider(
            "L2, λ",
            "l2",
            help="Here a step shrinks all vectors, not only its own, so λ is far smaller than in "
            "the lessons. Auto follows the number of likes.",
        )
    with columns[4]:
        is_warp = recipe.loss.startswith("warp")
        slider("Most draws", "draws", disabled=not is_warp, help="WARP's search for a rival film.")


def train(scene: Scene) -> None:
    recipe, baseline = scene.recipe, scene.prepared.baseline.curve[-1]
    with st.container(horizontal=True):
        _presets(recipe.engine)
    curve = scene.run.curve if scene.run else ()
    for column, (metric, name) in zip(st.columns(2), charts.METRIC_NAMES.items(), strict=True):
        points = [
            f"epoch {p.epoch}, {getattr(p.train, metric):.3f} and {getattr(p.test, metric):.3f}"
            for p in curve
        ]
        with column:
            lesson.chart(
                charts.training_curves(curve, baseline, metric, recipe.epochs),
                f"{name} on training and held-out likes: {'; '.join(points) or 'none yet'}.",
            )
    _settings(recipe)
    lesson.prose(
        """
        **Precision@10** is the share of a top ten that the user likes. **AUC** is the chance that
        a liked film outranks another. When the dotted line climbs and the solid one does not, the
        model is only memorising. If you choose settings by the solid line, it becomes a little too
        hopeful: a final score needs likes that you never looked at.

        **WARP** draws films until one rivals a liked film, then pushes the two apart. **BPR** takes
        the first film that it draws. **k-OS** is WARP on one of the user's middling likes.
        **Logistic** tells likes from lower ratings, and draws nothing. FMRanker's **softmax** hides
        some of a user's likes and learns to find them from the rest.
        """
    )


def measure(scene: Scene) -> None:
    with st.container(horizontal=True):
        _presets(scene.recipe.engine)
    if not scene.run:
        st.info(WAITING)
        return
    runs = {run.ranker.engine: run.curve[-1] for run in (scene.prepared.baseline, scene.run)}
    for column, (metric, name) in zip(st.columns(2), charts.METRIC_NAMES.items(), strict=True):
        scores = {
            model: {
                "Training likes": getattr(point.train, metric),
                "Held-out likes": getattr(point.test, metric),
            }
            for model, point in runs.items()
        }
        told = (f"{m} on {on.lower()}, {x:.3f}" for m in scores for on, x in scores[m].items())
        with column:
            figure = charts.paired_bars(scores, metric)
            lesson.chart(figure, f"{name}: {'; '.join(told)}.")
    rows = (
        f"| {model} | {m.precision:.3f} | {m.recall:.3f} | {m.ndcg:.3f} | {m.coverage:.1%} |"
        for model, m in ((model, point.test) for model, point in runs.items())
    )
    heading = "| Held out | Precision@10 | Recall@10 | NDCG@10 | Films in anybody's top ten |"
    st.markdown("\n".join([heading, "|---|--:|--:|--:|--:|", *rows]))
    test = scene.run.curve[-1].test
    lesson.prose(
        f"""
        These are means over the {test.n_users:,} users with a held-out like, with their training
        likes taken out of their lists. Perfect lists would have a precision@10 of
        {test.best_precision:.2f}, as it always divides by ten. Training likes are scored with
        nothing taken out, and there are more of them to hit, so even popularity has a gap.
        """
    )
    controls.link("/evaluation", "See what each metric means, and how it can mislead")


def recommend(scene: Scene) -> None:
    user = lists.choose_user(scene)
    if not scene.run:
        st.info(WAITING)
        return
    titles = {False: "The highest scores of all", True: "Without films already rated"}
    for column, (hide, title) in zip(st.columns(2, gap="medium"), titles.items(), strict=True):
        with column:
            st.markdown(f"**{title}**")
            top = film_lists.top_films(scene.run.ranker, user, 10, hide, scene.likes)
            lists.show_list(scene, top, f"hide:{hide}")
    st.caption(f"{lists.KEY}. {lists.SCORES}")
    lesson.prose(
        """
        Score every film and sort. Training pushed the user's own likes up, and LightFM's `predict`
        hides nothing, so taking them out is your job.
        """
    )
