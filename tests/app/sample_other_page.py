"""A second page with a key that the sample page has too."""

import streamlit as st

from fm_app import controls, lesson

lesson.question()
st.text(f"other {controls.slider('Factors', 'k', 1, 8, 3)}")
