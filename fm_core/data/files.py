"""From a path or an open file to bytes, within the limits, and from bytes to UTF-8."""

import bz2
import gzip
import io
import lzma
import os
import re
import zipfile
import zlib
from pathlib import Path
from typing import IO

import chardet
import numpy as np

from fm_core import limits
from fm_core.errors import DataError

Source = str | os.PathLike[str] | IO[bytes] | IO[str]

ENCODINGS = "ascii utf-8 utf-8-sig utf-16 utf-16-le utf-16-be cp1252 cp949 cp932 gb18030".split()  # noqa: SIM905
ZIP_START = b"PK\x03\x04"
# What the standard library raises on a damaged, encrypted or exotic archive.
ARCHIVE_ERRORS = (
    zipfile.BadZipFile,
    zlib.error,
    lzma.LZMAError,
    OSError,
    EOFError,
    RuntimeError,
    ValueError,
)


def read_raw(source: Source) -> bytes:
    """The file's bytes as they are."""
    if not isinstance(source, str | os.PathLike):
        return _read_within_limit(source)
    try:
        check_size(Path(source).stat().st_size)
        with Path(source).open("rb") as file:
            return _read_within_limit(file)
    except OSError as error:
        raise DataError(f"Cannot open {source}: {error.strerror}. Check the path.") from error


def read_bytes(source: Source) -> bytes:
    """The file's content. A gzip, bzip2 or xz file, or a zip of one file, is unpacked."""
    data = read_raw(source)
    try:
        return _unpack(data)
    except DataError:
        raise
    except ARCHIVE_ERRORS as error:
        raise DataError(
            f"The archive is damaged or locked ({error}). Unpack it and use the file inside."
        ) from error


def to_utf8(data: bytes) -> bytes:
    """Text in any of `ENCODINGS` as UTF-8, without a byte-order mark."""
    name = chardet.detect(data, include_encodings=ENCODINGS, max_bytes=len(data) or 1)["encoding"]
    try:
        return data if name == "ascii" else data.decode(name or "utf-8").encode()
    except UnicodeError as error:
        raise DataError(
            "This is not a text file in a known encoding. Save it as CSV UTF-8, .xlsx or Parquet."
        ) from error


def is_sparse_text(text: bytes) -> bool:
    """Whether UTF-8 text opens like libsvm or libffm: a label, then `index:value` tokens."""
    label = rb"[-+]?(?:\d++\.?+\d*+|\.\d++)(?:[eE][-+]?\d++)?"  # not the date in `1.2.2024 10:30`
    token = rb"(?:qid|\d++):(?:\d++:)?[-+.,\deE]*+"  # a decimal comma is refused there, by line
    featureless = rb"(?:\s|#[^\r\n]*+|%s[ \t]*+(?=[\r\n#]))*+" % label
    return bool(re.match(rb"%s%s[ \t]++%s(?![^\s#])" % (featureless, label, token), text[:100_000]))


def check_size(n_bytes: int, what: str = "The file") -> None:
    if n_bytes > limits.MAX_FILE_BYTES:
        raise DataError(
            f"{what} is larger than the limit of {limits.MAX_FILE_BYTES / 1e6:g} MB. "
            "Use a sample of its rows."
        )


def check_shape(n_rows: int = 0, n_columns: int = 0, columns: str = "columns") -> None:
    if n_rows > limits.MAX_ROWS:
        raise DataError(
            f"The file has more rows than the limit of {limits.MAX_ROWS:,}. Use a sample of them."
        )
    if n_columns > limits.MAX_COLUMNS:
        raise DataError(
            f"The file has more {columns} than the limit of {limits.MAX_COLUMNS:,}. Keep those "
            "that matter, or write a user × item grid as one rating a row."
        )


def count_lines(text: bytes) -> int:
    """The number of line ends, whichever system wrote them."""
    return max(count_byte(text, b"\n"), count_byte(text, b"\r") if b"\r" in text else 0)


def count_byte(text: bytes, byte: bytes) -> int:
    """Several times quicker than `bytes.count`."""
    blocks = np.array_split(np.frombuffer(text, np.uint8), len(text) // 500_000 + 1)
    return sum(int(np.count_nonzero(block == ord(byte))) for block in blocks)


def quoted(value: object) -> str:
    """A user's value for a message: in quotes, and cut if long."""
    text = str(value)
    return repr(text if len(text) <= 40 else text[:40] + "…")


def _read_within_limit(
    file: IO[bytes] | IO[str] | io.BufferedIOBase, what: str = "The file"
) -> bytes:
    content = file.read(limits.MAX_FILE_BYTES + 1)
    check_size(len(content), what)
    return content.encode(errors="replace") if isinstance(content, str) else content


def _unpack(data: bytes) -> bytes:
    packed, what = io.BytesIO(data), "The unpacked file"
    if data.startswith(b"\x1f\x8b"):
        return _read_within_limit(gzip.GzipFile(fileobj=packed), what)
    if data.startswith(b"BZh") and data[4:10] == b"1AY&SY":
        return _read_within_limit(bz2.BZ2File(packed), what)
    if data.startswith(b"\xfd7zXZ"):
        return _read_within_limit(lzma.LZMAFile(packed), what)
    if not data.startswith(ZIP_START):
        return data
    archive = zipfile.ZipFile(packed)
    check_size(sum(member.file_size for member in archive.infolist()), what)
    names = [name for name in archive.namelist() if not name.endswith(("/", ".DS_Store"))]
    names = [name for name in names if not name.startswith("__MACOSX/")]
    if "xl/workbook.xml" in names:
        return data
    if "xl/workbook.bin" in names or "mimetype" in names:
        raise DataError("This kind of workbook cannot be read. Save it as .xlsx or CSV.")
    if len(names) != 1:
        raise DataError(
            f"The zip holds {len(names)} files ({', '.join(map(quoted, names[:5]))}). "
            "Unpack it and choose one."
        )
    return _read_within_limit(archive.open(names[0]), what)
