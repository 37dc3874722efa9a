"""The stated limits. Each is checked before the memory is spent."""

from fm_core.errors import DataError

MAX_FILE_BYTES = 200_000_000  # also for what a zip or a workbook expands to
MAX_ROWS = 5_000_000
MAX_COLUMNS = 1_000
MAX_MODEL_BYTES = 2_000_000_000


def check_model_size(n_bytes: float, what: str, remedy: str) -> None:
    if n_bytes > MAX_MODEL_BYTES:
        raise DataError(
            f"{what} would take {n_bytes / 1e9:,.1f} GB, and the limit is "
            f"{MAX_MODEL_BYTES / 1e9:g} GB. {remedy}"
        )
