"""Every symbol and term of the course."""

import streamlit as st

from fm_app import controls, escape, glossary, lesson

lesson.question("A symbol means the same on every page.")
query = controls.text("Search", "q", placeholder="epoch, field, lambda ...", live=True)
symbols = glossary.matching(glossary.SYMBOLS, query)
terms = glossary.matching(glossary.TERMS, query)

if not symbols and not terms:
    st.info(f"Nothing matches “{escape.markdown(query)}”. Try a shorter word.")
    lesson.stop()

left, right = st.columns(2, gap="large")
with left:
    lesson.section("Symbols")
    rows = "\n".join(f"| ${symbol}$ | {meaning} |" for symbol, meaning in symbols.items())
    st.markdown(f"| Symbol | Meaning |\n|---|---|\n{rows}" if symbols else "None match.")
with right:
    lesson.section("Terms")
    entries = "\n\n".join(f"**{term}.** {meaning}" for term, meaning in terms.items())
    st.markdown(entries or "None match.")
