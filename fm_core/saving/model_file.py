"""A model file is a NumPy .npz archive followed by the SHA-256 of that archive."""

import hashlib
import io
import json
import os
import secrets
import zipfile
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

from fm_core.errors import DataError
from fm_core.limits import MAX_MODEL_BYTES, check_model_size
from fm_core.saving.state import MODELS, from_tree, to_tree

VERSION = 1
DIGEST_BYTES = 32
Place = str | os.PathLike[str] | BinaryIO


def save(model: Any, path: Place) -> None:
    """Write a trained estimator or FMRanker. An existing file is replaced whole or not at all."""
    if type(model) not in MODELS:
        raise DataError(
            f"A {type(model).__name__} cannot be saved. Save one of the estimators or an FMRanker."
        )
    if not hasattr(model, "n_epochs_"):
        raise DataError("This model has not been trained. Call fit, then save it.")
    arrays: dict[int, np.ndarray] = {}
    header = json.dumps({"fm_lab_model": VERSION, "model": to_tree(model, arrays)}).encode()
    archive = io.BytesIO()
    np.savez(archive, *arrays.values(), header=np.frombuffer(header, np.uint8), allow_pickle=False)
    archive.write(hashlib.sha256(archive.getbuffer()).digest())
    check_model_size(archive.tell(), "The file", "Train a smaller model.")
    if isinstance(path, str | os.PathLike):
        _write_atomically(archive.getbuffer(), Path(path))
    else:
        path.write(archive.getbuffer())


def load(path: Place) -> Any:
    """Read what `save` wrote. The model predicts exactly as it did."""
    data = _read(path)
    if not data.startswith(b"PK"):
        raise DataError("This is not an FM Lab model file. Give a file that `save` wrote.")
    if hashlib.sha256(memoryview(data)[:-DIGEST_BYTES]).digest() != data[-DIGEST_BYTES:]:
        raise DataError(
            "The model file is cut short or altered: its checksum does not match. "
            "Copy or download it again."
        )
    try:
        return _unpack(data)
    except DataError:
        raise
    except Exception as error:  # its checksum is right, so it was made by something else
        raise DataError(f"The model file is malformed ({error}). Save the model again.") from error


def _unpack(data: bytes) -> Any:
    with np.load(io.BytesIO(data), allow_pickle=False) as archive:
        if any(entry.compress_type != zipfile.ZIP_STORED for entry in archive.zip.infolist()):
            raise ValueError("it is compressed")
        header = json.loads(archive["header"].tobytes())
        if header["fm_lab_model"] > VERSION:
            raise DataError(
                f"The model file has format version {header['fm_lab_model']}, which is newer than "
                f"this FM Lab's ({VERSION}). Upgrade FM Lab to open it."
            )
        arrays = [archive[f"arr_{number}"] for number in range(len(archive) - 1)]
    model = from_tree(header["model"], arrays)
    if type(model) not in MODELS:
        raise ValueError("it holds no model")
    return model


def _read(path: Place) -> bytes:
    if not isinstance(path, str | os.PathLike):
        return path.read(MAX_MODEL_BYTES)
    try:
        check_model_size(Path(path).stat().st_size, "The model file", "Is it the right file?")
        return Path(path).read_bytes()
    except OSError as error:
        raise DataError(f"Cannot read {path}: {error.strerror}. Check the path.") from error


def _write_atomically(data: memoryview, path: Path) -> None:
    draft = path.with_name(f".{secrets.token_hex(8)}.tmp")
    try:
        with draft.open("xb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    except OSError as error:
        raise DataError(f"Cannot write {path}: {error.strerror}. Choose another place.") from error
    finally:
        draft.unlink(missing_ok=True)
