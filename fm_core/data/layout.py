"""Where a table starts among the first rows of a file, and what its columns are called."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice

import pyarrow as pa

from fm_core.data.cells import is_missing, is_number_or_date
from fm_core.data.files import check_shape
from fm_core.errors import DataError

Row = tuple[int, list[str]]  # the line on which it starts, counted from 1, and its cells

SAMPLE_ROWS = 200
_BATCH_ROWS = 20_000
_RULE = re.compile(r"[\s:+]*+[-=–—][-=–—\s:+]*+")  # as under the names of a Markdown table


@dataclass(frozen=True)
class Layout:
    names: list[str]  # as written; "" where there is none
    first_line: int  # of the data


def filled_rows(rows: Iterable[Row]) -> Iterator[Row]:
    return (row for row in rows if "".join(row[1]).strip())


def usual_width(rows: list[Row]) -> tuple[int, int]:
    """The commonest number of cells above 1, and how many rows have it."""
    widths = Counter(len(cells) for _, cells in rows if len(cells) > 1)
    return max(widths.items(), key=lambda item: item[::-1], default=(1, 0))


def find_layout(sample: list[Row], header: bool | None) -> Layout:
    """Skip titles, and tell a row of names from a row of data unless `header` says which."""
    sample = [row for row in sample if not _is_rule(row[1])]
    if not sample:
        raise DataError("The file is empty. Export it again.")
    rows = [[cell.strip() for cell in cells] for _, cells in sample]
    width = usual_width(sample)[0]
    check_shape(n_columns=width)
    n_used = len({i for row in rows for i, cell in enumerate(row[:width]) if cell})
    start = next((i for i, row in enumerate(rows) if 2 * _n_filled(row) > n_used), 0)
    numeric = _numeric_columns(rows[start + 1 :], width)

    # Notes such as "Exported,2024-01-05" are narrower than the row of names below them.
    full = next((i for i, row in enumerate(rows) if len(row) >= width), 0)
    notes = rows[start:full]
    if (
        notes
        and _n_filled(rows[full]) > max(map(len, notes))
        and _names_numbers(rows[full], numeric)
    ):
        start = full

    # A row of group names, or a title with commas in it, has a fuller row of names below.
    while start + 2 < len(rows) and _n_filled(rows[start + 1]) > _n_filled(rows[start]):
        if not (numeric or len(rows[start]) != width) or not _is_header(rows[start + 1 :], numeric):
            break
        start += 1

    if not (_is_header(rows[start:], numeric) if header is None else header):
        start = next((i for i in range(start) if len(rows[i]) == width), start)
        return Layout([""] * width, sample[start][0])
    if start + 1 == len(rows):
        raise DataError("The file has column names but no rows of data. Export it again.")
    names, (line, _) = rows[start], sample[start + 1]
    if names != rows[start + 1] and _looks_like_units(rows[start + 1], numeric):
        raise DataError(
            f"Line {line} has words where the rows below have numbers, like a row of units or a "
            "second row of names. Keep one row of names."
        )
    if (
        header is None
        and names != rows[start + 1]
        and _looks_like_names(rows[start + 1 :], numeric)
    ):
        raise DataError(
            f"Line {line} looks like the row of names, with a title above it. Delete the title or, "
            "if the line is data, say that the first row holds the names (header=True)."
        )
    while len(names) > width and not names[-1]:
        names.pop()
    if any(any(row[len(names) :]) for row in rows[start + 1 :]) or len(names) > width:
        width = len(names)  # the names decide, and the first row that differs is refused
    return Layout(names + [""] * (width - len(names)), line)


def rows_to_columns(rows: Iterable[Row], layout: Layout) -> list[pa.ChunkedArray]:
    """The cells below the header, by column. A row of another width is refused."""
    width = len(layout.names)
    data = (_fit(row, layout) for row in filled_rows(rows) if row[0] >= layout.first_line)
    chunks: list[list[pa.Array]] = [[] for _ in range(width)]
    while batch := list(islice(data, _BATCH_ROWS)):
        for column, cells in zip(chunks, zip(*batch, strict=True), strict=True):
            column.append(pa.array(cells, pa.string()))
    return [pa.chunked_array(column, pa.string()) for column in chunks]


def distinct_names(names: list[str]) -> list[str]:
    """One name for each column: `column 3` where there is none, `age (2)` for a repeat."""
    taken: dict[str, None] = {}
    for position, written in enumerate(names, 1):
        name = base = (
            unicodedata.normalize("NFC", " ".join(written.split())) or f"column {position}"
        )
        copy = 1
        while name in taken:
            copy += 1
            name = f"{base} ({copy})"
        taken[name] = None
    return list(taken)


def _fit(row: Row, layout: Layout) -> list[str]:
    line, cells = row
    width = len(layout.names)
    if len(cells) == width:
        return cells
    if len(cells) > width:
        if not "".join(cells[width:]).strip():
            return cells[:width]
        remedy = "Put quotes around any value that holds the separator."
    elif any(layout.names) and not any(layout.names[len(cells) :]):
        return cells + [""] * (width - len(cells))
    else:
        remedy = "Complete or delete the line; a missing value still needs its separator."
    raise DataError(
        f"Line {line} has {len(cells)} cell{'s' * (len(cells) > 1)}, but the table has {width} "
        f"columns. {remedy}"
    )


def _is_rule(cells: list[str]) -> bool:
    return bool(_RULE.fullmatch("".join(cells)))


def _n_filled(row: list[str]) -> int:
    """The first cell always counts: a grid or a saved index leaves its corner empty."""
    return 1 + sum(map(bool, row[1:]))


def _numeric_columns(rows: list[list[str]], width: int) -> list[int]:
    numeric = []
    for i in range(width):
        cells = [row[i] for row in rows[-30:] if i < len(row) and not is_missing(row[i])]
        if 2 * sum(map(is_number_or_date, cells)) > len(cells):
            numeric.append(i)
    return numeric


def _is_word(cell: str) -> bool:
    return not is_missing(cell) and not is_number_or_date(cell)


def _looks_like_units(row: list[str], numeric: list[int]) -> bool:
    cells = [row[i] for i in numeric if i < len(row) and row[i]]
    if any(map(is_number_or_date, cells)):
        return False
    return sum(map(_is_word, cells)) > 1 or (0 < len(cells) == sum(map(bool, row)) and not row[0])


def _looks_like_names(rows: list[list[str]], numeric: list[int]) -> bool:
    """Whether the first row is all new words, in a table where that stands out."""
    first, below = rows[0], [row for row in rows[1:] if len(row) == len(rows[0])]
    columns = list(zip(*below, strict=True))
    if len(first) < 2 or len(below) < 2 or not all(map(_is_word, first)):
        return False
    if any(cell in column for cell, column in zip(first, columns, strict=True)):
        return False
    if numeric := [i for i in numeric if i < len(first)]:
        return not any(
            re.search(r"\d", first[i]) or any(map(_is_word, columns[i])) for i in numeric
        )
    return any(min(Counter(column).values()) >= 5 for column in columns)


def _names_numbers(row: list[str], numeric: list[int]) -> bool:
    """A code such as 034545104X among numbers is data. A name starts with a letter."""
    return any(_is_word(row[i]) and not row[i][0].isdigit() for i in numeric if i < len(row))


def _is_header(rows: list[list[str]], numeric: list[int]) -> bool:
    first, below = rows[0], [row for row in rows[1:] if row != rows[0]]
    if _names_numbers(first, numeric):
        return True
    if any(is_number_or_date(first[i]) for i in numeric if i < len(first)):
        return _has_numbered_names(first) and not any(map(_has_numbered_names, below))
    recurring = sum(
        any(row[i : i + 1] == [cell] for row in below) for i, cell in enumerate(first) if cell
    )
    return 2 * recurring < len(first)


def _has_numbered_names(row: list[str]) -> bool:
    """Such as `user,10,20,30` above a grid, or the `0,1,2` that pandas writes."""
    if len(row) < 3 or not all(re.fullmatch("[0-9]{1,15}", cell) for cell in row[1:]):
        return False
    numbers = [int(cell) for cell in row[1:]]
    if row[0] == "0":
        return numbers == list(range(1, len(row)))
    return len(row) > 3 and not is_number_or_date(row[0]) and numbers == sorted(set(numbers))
