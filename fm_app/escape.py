"""Users' text stays text: one function for each place where it could turn into markup."""

import re

import pandas as pd

_KATEX = {character: "\\" + character for character in "#%&_{}"} | {
    "\\": r"\textbackslash{}",
    "$": r"\char36{}",  # a dollar sign, even after a backslash, would end inline maths
    "^": r"\textasciicircum{}",
    "~": r"\textasciitilde{}",
    "-": "{-}",  # or two of them become a dash
    "|": r"\textbar{}",
}


def _one_line(text: object) -> str:
    return " ".join(str(text).split())


def markdown(text: object) -> str:
    """For st.markdown, captions, messages and widget labels."""
    escaped = re.sub(r"[!-/:-@\[-`{-~]", r"\\\g<0>", _one_line(text))
    # Streamlit finds links, icons, emoji and arrows after unescaping. A word joiner hides them.
    return re.sub(r"\\[:@<]|\\-(?=\\[->])|\\>(?=\\=)|www(?=\\\.)", "\\g<0>\u2060", escaped)


def katex(text: object) -> str:
    r"""For equations. The result is a whole `\text{...}` group."""
    return r"\text{" + "".join(_KATEX.get(letter, letter) for letter in _one_line(text)) + "}"


def plotly(text: object) -> str:
    """For chart labels, hovers and hover templates."""
    return re.sub(r"[&<>$%#]", lambda match: f"&#{ord(match[0])};", str(text))


def _spreadsheet_cell(value: object) -> object:
    if not isinstance(value, str) or re.fullmatch(r"[+-]\d*\.?\d+", value):
        return value
    return "'" + value if value.lstrip().startswith(("=", "+", "-", "@")) else value


def csv(table: pd.DataFrame) -> bytes:
    """A download without the index, in which a spreadsheet finds no formula to run."""
    safe = table.rename(columns=_spreadsheet_cell)
    for position, dtype in enumerate(table.dtypes):
        if not pd.api.types.is_numeric_dtype(dtype):
            column = table.iloc[:, position].astype(object)
            safe.isetitem(position, pd.array([_spreadsheet_cell(x) for x in column], dtype=object))
    return safe.to_csv(index=False).encode("utf-8-sig")  # the mark tells Excel that it is UTF-8
