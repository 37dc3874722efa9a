"""The models of the lesson on fields, trained once for all visitors."""

from fm_app.shared import shared
from fm_core.lessons import grouping, temperature
from fm_core.models.model import Kind


@shared(max_entries=32)
def grouped(kind: Kind, fields: grouping.Grouping) -> grouping.Fit:
    return grouping.fit(kind, fields)


@shared(max_entries=128)
def stall(encoding: temperature.Encoding, n_rows: int, bend: float, seed: int) -> temperature.Fit:
    return temperature.fit(encoding, temperature.draw_days(n_rows, bend, seed), seed)
