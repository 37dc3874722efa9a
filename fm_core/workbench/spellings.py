"""Find categories that are probably one value typed in two ways."""

import pandas as pd

_MOST_VALUES = 1_000  # beyond that they are ids, in which a capital letter can matter


def look_alikes(table: pd.DataFrame) -> dict[str, list[str]]:
    """For each column that has any, spellings that differ only in case, width or a full stop."""
    found = {}
    for name, column in table.select_dtypes("str").items():
        values = column.dropna().drop_duplicates()
        if len(values) <= _MOST_VALUES:
            plain = values.str.normalize("NFKC").str.lower().str.rstrip(".")
            if len(repeated := plain[plain.duplicated()]):
                found[name] = values[plain == repeated.iloc[0]].tolist()
    return found
