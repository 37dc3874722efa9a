"""The app's HTML tables, inside a notebook."""

from dataclasses import dataclass

# Jupyter's own table style would fix the columns' widths, push text right and stripe the rows.
_UNDO_JUPYTER = """
.in-notebook .field-table table { table-layout: auto !important; }
.in-notebook .field-table tr { background: none !important; }
.in-notebook .field-table :is(td, th:not(.row)) { text-align: center !important; }
"""


@dataclass(frozen=True)
class Table:
    """Draws what `field_table` returns."""

    html: str

    def _repr_html_(self) -> str:
        return f'<div class="in-notebook"><style>{_UNDO_JUPYTER}</style>{self.html}</div>'
