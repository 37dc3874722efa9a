"""The pipeline a step at a time, each with its code."""

import streamlit as st

from fm_app import controls
from fm_app.recommender import data_steps, model_steps
from fm_app.recommender.library import BUNDLED, UPLOAD
from fm_app.recommender.training import Scene
from fm_core.recommending.lightfm_script import lightfm_script

STEPS = {
    "Likes": data_steps.likes,
    "Ids": data_steps.ids,
    "Matrices": data_steps.matrices,
    "Split": data_steps.split,
    "Train": model_steps.train,
    "Measure": model_steps.measure,
    "Recommend": model_steps.recommend,
}


def show(scene: Scene) -> None:
    names = dict(enumerate(STEPS, start=1))
    step = controls.choice(
        "Step", "step", names, format_func=lambda n: f"{n} {names[n]}", label_visibility="collapsed"
    )
    STEPS[names[step]](scene)

    name = scene.films.source.name
    source = {BUNDLED: None, UPLOAD: "your-release.zip"}.get(name, name)
    user = controls.setting("user", scene.prepared.users.tolist(), scene.prepared.first_user)
    script = scene.remembered(
        "script", user, lambda: lightfm_script(scene.recipe, scene.likes, source, user)
    )
    st.markdown(f"**Step {step} in plain LightFM**")
    st.code(script[step - 1])
    if scene.recipe.loss == "softmax":
        st.caption("LightFM has no softmax loss, so the script trains with WARP.")
    st.download_button(
        "Download all seven steps",
        "\n\n".join(script),
        "lightfm_movielens.py",
        icon=":material/download:",
        on_click="ignore",
        help="It makes the same split. Its random draws differ, so its scores differ a little.",
    )
