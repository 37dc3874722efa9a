"""The compiled loop that turns libsvm or libffm text into arrays, in one pass."""

import numpy as np

from fm_core.jit import hot_kernel, kernel

OK, BAD_LABEL, BAD_TOKEN, MIXED_FORMATS = range(4)

_TAB, _LF, _CR, _SPACE, _HASH, _PLUS, _MINUS, _POINT, _ZERO, _COLON = b"\t\n\r #+-.0:"
_E, _Q, _I, _D = b"eqid"
_POWERS_OF_TEN = 10.0 ** np.arange(309)
_LARGEST = float(np.finfo(np.float32).max)


@hot_kernel
def _is_digit(byte: int) -> bool:
    return _ZERO <= byte <= _ZERO + 9


@hot_kernel
def _ends_token(byte: int) -> bool:
    return byte in (_SPACE, _LF, _CR, _TAB, _HASH)


@hot_kernel
def _integer(text: np.ndarray, at: int) -> tuple[int, int]:
    """The whole number at `at`, or -1, and the position after it."""
    start, value = at, 0
    while _is_digit(text[np.uint64(at)]):
        value = value * 10 + (text[np.uint64(at)] - _ZERO)
        at += 1
    return (value if 0 < at - start <= 18 else -1), at


@hot_kernel
def _number(text: np.ndarray, at: int) -> tuple[float, int]:
    """The number that runs from `at` to the token's end, or NaN, and the position after it."""
    sign = -1.0 if text[at] == _MINUS else 1.0
    if text[at] in (_PLUS, _MINUS):
        at += 1
    digits, n_digits, exponent, in_fraction = 0, 0, 0, False
    while True:
        byte = text[np.uint64(at)]
        if _is_digit(byte):
            n_digits += 1
            if digits < 10**17:
                digits = digits * 10 + (byte - _ZERO)
                exponent -= in_fraction
            else:  # more digits than a float holds
                exponent += not in_fraction
        elif byte == _POINT and not in_fraction:
            in_fraction = True
        else:
            break
        at += 1
    if text[at] | 32 == _E:
        negative = text[at + 1] == _MINUS
        power, at = _integer(text, at + 1 + (negative or text[at + 1] == _PLUS))
        if power < 0:
            return np.nan, at
        exponent += -power if negative else power
    if n_digits == 0 or not _ends_token(text[at]):
        return np.nan, at
    scale = _POWERS_OF_TEN[min(abs(exponent), 308)]
    size = digits / scale if exponent < 0 else digits * scale
    return (sign * size if size <= _LARGEST else np.nan), at


@kernel
def scan(
    text: np.ndarray,
    labels: np.ndarray,
    row_ends: np.ndarray,
    fields: np.ndarray,
    indices: np.ndarray,
    values: np.ndarray,
) -> tuple[int, int, int, bool]:
    """Fill the arrays. Gives the status, where it arose, the rows read, and whether it is libffm.

    `text` ends in a line feed, which stops every inner loop. The arrays have room for one row a
    line and one entry a colon.
    """
    at = n_rows = n_entries = 0
    in_row = has_fields = False
    while at < len(text):
        start, byte = at, text[np.uint64(at)]
        if byte in (_SPACE, _TAB):
            at += 1
        elif byte in (_LF, _CR):
            if in_row:
                row_ends[n_rows] = n_entries
                n_rows += 1
            in_row = False
            at += 1
        elif byte == _HASH:
            while text[at] != _LF and text[at] != _CR:
                at += 1
        elif not in_row:
            label, at = _number(text, at)
            if np.isnan(label):
                return BAD_LABEL, start, n_rows, has_fields
            labels[n_rows] = label
            in_row = True
        elif byte == _Q and text[at + 1] == _I and text[at + 2] == _D and text[at + 3] == _COLON:
            while not _ends_token(text[at]):  # a query id is no feature
                at += 1
        else:
            field = -1
            index, at = _integer(text, at)
            if index < 0 or text[at] != _COLON:
                return BAD_TOKEN, start, n_rows, has_fields
            second, after = _integer(text, at + 1)
            if second >= 0 and text[after] == _COLON:
                field, index, at = index, second, after
                second, after = _integer(text, at + 1)
            if second >= 0 and _ends_token(text[after]):  # most values are a plain 1
                value, at = float(second), after
            else:
                value, at = _number(text, at + 1)
            if np.isnan(value):
                return BAD_TOKEN, start, n_rows, has_fields
            if n_entries == 0:
                has_fields = field >= 0
            if has_fields != (field >= 0):
                return MIXED_FORMATS, start, n_rows, has_fields
            if has_fields:
                fields[n_entries] = field
            indices[n_entries], values[n_entries] = index, value
            n_entries += 1
    return OK, at, n_rows, has_fields
