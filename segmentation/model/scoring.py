"""Place a new file's customers with a saved model. Nothing is refitted."""

from collections.abc import Mapping
from dataclasses import replace

from segmentation.data.baskets import Basket
from segmentation.data.columns import HISTORY, RHYTHM, free_name
from segmentation.data.customers import Customers
from segmentation.errors import Choice, Note, Question, SegmentationError
from segmentation.model.drift import drift_notes
from segmentation.model.model import NO_PURCHASE, Model
from segmentation.model.segmentation import Placed, Segmentation
from segmentation.outlook.outlook import with_forecast
from segmentation.reading.vocabulary import key
from segmentation.wording import count, label, listing, quoted


def place(model: Model, customers: Customers, basket: Basket | None = None) -> Placed:
    """A model with a mix needs the customers' `basket` of its column."""
    if model.outlook:
        customers = with_forecast(customers, model.outlook.forecast)
    if model.mix:
        assert basket
        customers = model.mix.applied(customers, basket)
    return Placed(customers, model, model.place(customers.frame))


def score(model: Model, customers: Customers, basket: Basket | None = None) -> Segmentation:
    placed = place(model, customers, basket)
    buyers = placed.customers.frame.loc[placed.places != NO_PURCHASE, list(model.space.numeric_columns)]
    notes = drift_notes(placed)
    if blank := int(buyers.isna().any(axis=1).sum()):
        fate = "They were set aside." if model.space.sets_missing_aside else "The model's median stands in for it."
        notes.append(Note("missing", f"A value is missing for {count(blank, 'customer')}. {fate}"))
    fitted, now = model.plan.roles.columns(), customers.plan.roles.columns()
    lost = [fitted[role] for role in ("quantity", "line_price", "line_total") if role in fitted.keys() - now.keys()]
    if lost and model.mix and model.plan.shares_totals:
        text = f"The model shared totals among products by {listing(map(quoted, lost))}, which this file does not have."
        notes.append(Note("no_line_price", text, warning=True))
    return Segmentation(placed, model, tuple(notes), is_scored=True)


def saved_names(customers: Customers, model: Model, given: Mapping[str, str]) -> dict[str, str]:
    """The customers' columns that the model uses, each with the name that it knows."""
    columns = list(customers.frame.columns[1:])
    same_role = {saved: now for (_, saved), (_, now) in zip(model.rfm, customers.rfm) if saved and now}
    names: dict[str, str] = {}
    for wanted in dict.fromkeys([*model.needs, *model.rfm.columns()]):
        spelled = [name for name in columns if key(name) in (key(wanted), key(label(wanted)))]
        candidates = [given[wanted]] if wanted in given else [wanted, same_role.get(wanted), *spelled]
        if column := next((name for name in candidates if name in columns and name not in names), None):
            names[column] = wanted
        elif wanted in model.needs:
            raise _missing(wanted, [name for name in customers.measures if name not in {*model.needs, *names}], given)
    return names


def under_saved_names(customers: Customers, model: Model, given: Mapping[str, str]) -> Customers:
    """The same customers, with the model's columns under the names that the model knows."""
    columns, names = list(customers.frame.columns[1:]), saved_names(customers, model, given)
    for column, wanted in names.items():
        if column in customers.unreadable and wanted in model.needs:
            raise customers.unreadable[column]
        if wanted in (
            *model.space.numeric_columns,
            *model.rfm.columns(),
            *HISTORY,
            *RHYTHM,
        ) and not customers.holds_numbers(column):
            raise SegmentationError(
                f"The model needs numbers in {quoted(column)}, but it holds text.", "Check that column."
            )
    matched = [f"{quoted(column)} as {quoted(wanted)}" for column, wanted in names.items() if column != wanted]
    if not matched:
        return customers
    names |= {
        name: free_name(name, {*names.values(), *columns})
        for name in columns
        if name in names.values() and name not in names
    }
    note = Note("matched_columns", f"The model reads {listing(matched)}.")
    return replace(customers.renamed(names), remarks=(*customers.remarks, note))


def _missing(wanted: str, spare: list[str], given: Mapping[str, str]) -> Question:
    return Question(
        f"The model needs the column {quoted(wanted)}, which this file does not have.",
        "Add it, or say which column it is.",
        *(Choice(f"It is {quoted(name)}", {"columns": {**given, wanted: name}}) for name in spare[:12]),
        options=("columns",),
    )
