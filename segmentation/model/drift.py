"""Whether new data still looks like the data that a model was fitted on."""

import numpy as np
import pandas as pd

from segmentation.errors import Choice, Note
from segmentation.features.space import Space
from segmentation.model.model import Spread
from segmentation.model.segmentation import Placed
from segmentation.schema.currency import RatesNeeded
from segmentation.types import Floats, Mask
from segmentation.wording import count, listing, percent, quoted

# The usual reading of the population stability index: above 0.25, a different population.
_MAJOR_SHIFT = 0.25
_ENOUGH_CUSTOMERS = 200


def spreads_of(space: Space, frame: pd.DataFrame, placed: Mask) -> dict[str, Spread]:
    spreads = {}
    for each in (each for each in space.inputs if each.category is None):
        ordered = np.sort(each.read(frame)[placed])
        edges = np.unique(ordered[np.arange(1, 10) * len(ordered) // 10])
        shares = np.diff(np.r_[0, np.searchsorted(ordered, edges, "right"), len(ordered)]) / len(ordered)
        spreads[each.column] = Spread(edges=edges.tolist(), shares=shares.round(5).tolist())
    return spreads


def drift_notes(placed: Placed) -> list[Note]:
    model, notes = placed.model, []
    then, now = model.baseline.history_days, placed.customers.history_days
    if then and now is not None and now < 0.6 * then:
        text = (
            f"This file covers {count(now, 'day')} of history, but the model was made from {count(then, 'day')}. "
            "Customers will seem to have ordered and spent less than they have. Score an export with the full history."
        )
        notes.append(Note("short_history", text, warning=True))
    fitted_in, given_in = model.plan.currency, placed.customers.plan.currency
    if fitted_in and given_in and len(fitted_in) == len(given_in) and fitted_in != given_in:
        raise RatesNeeded(
            f"The model was made from amounts in {fitted_in}, but this file's are in {given_in}.",
            f"Give the exchange rate for {given_in}, or segment this file afresh.",
            [given_in],
        )
    if len(placed.rows) < _ENOUGH_CUSTOMERS:
        return notes
    shifted = []
    for each, values in zip(model.rule_inputs, placed.values.T):
        if spread := model.baseline.spreads.get(each.key):
            below = [np.count_nonzero(values <= edge) for edge in spread.edges]
            if (
                _stability_index(np.array(spread.shares), np.diff([0, *below, len(values)]) / len(values))
                > _MAJOR_SHIFT
            ):
                shifted.append(quoted(each.column_label))
    before = np.array([segment.share for segment in model.segments])
    after = np.bincount(placed.labels, minlength=len(before) + 1)[1:] / len(placed.rows)
    if shifted or _stability_index(before, after) > _MAJOR_SHIFT:
        most = int(np.abs(after - before).argmax())
        moved = (
            f"{quoted(model.segments[most].name)} went from {percent(before[most])} to "
            f"{percent(after[most])} of customers"
        )
        cause = f"{listing(shifted)} shifted, and {moved}" if shifted else moved
        text = f"The customers have drifted enough to refit the segments: {cause}."
        notes.append(Note("drift", text, Choice("Refit on this file", {"refit": True}), warning=True))
    return notes


def _stability_index(before: Floats, after: Floats) -> float:
    before, after = np.maximum(before, 0.001), np.maximum(after, 0.001)
    return float((after - before) @ np.log(after / before))
