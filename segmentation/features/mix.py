"""Each customer's shares of spend across a column's values, for grouping by what they buy."""

from dataclasses import replace

import numpy as np
from pydantic import Field

from segmentation.data.baskets import Basket
from segmentation.data.columns import ColumnInfo, free_name
from segmentation.data.customers import Customers
from segmentation.errors import SegmentationError
from segmentation.reading.vocabulary import BLANK
from segmentation.schema.header_words import has_word
from segmentation.types import Record
from segmentation.wording import count, mid_sentence, percent, quoted

MOST_VALUES = 20
REST = "everything else"
_LEAST_SHARE = 0.005


class Mix(Record):
    """Whatever is not among the `values`, now or in a later file, is the rest."""

    column: str
    values: tuple[str, ...] = Field(min_length=1)

    @property
    def columns(self) -> tuple[str, ...]:
        return *(f"share_of_{value}" for value in self.values), "share_other"

    def titles(self, customers: Customers) -> dict[str, str]:
        """What each of the columns is a share of."""
        titles = [customers.value_label(self.column, each) for each in self.values]
        # Kinds of goods are ordinary words in English. Brands, places and other languages' nouns keep their capitals.
        if self.column in customers.plan.sums or has_word(self.column, {"category", "aisle", "department", "type"}):
            titles = [mid_sentence(title) if title.isascii() and title[1:].islower() else title for title in titles]
        return dict(zip(self.columns, [*titles, REST]))

    def titled(self, customers: Customers) -> Customers:
        """With its columns named after the values, as those are now labelled."""
        titles = self.titles(customers).items()
        columns = {name: ColumnInfo("number", "model", f"Share of {title}", "share") for name, title in titles}
        return replace(customers, columns={**customers.columns, **columns})

    def applied(self, customers: Customers, basket: Basket) -> Customers:
        # A return of more than was bought is no negative taste.
        spend, places = basket.spend.maximum(0), {value: place for place, value in enumerate(basket.values)}
        known = [places.get(value, 0) for value in self.values]
        parts = spend[:, known].toarray() * [value in places for value in self.values]
        totals = np.where((total := spend.sum(axis=1)) > 0, total, np.nan)
        shares = np.c_[parts, totals - parts.sum(axis=1)] / totals[:, None]
        taken = {*self.columns, *customers.columns}
        customers = customers.renamed(
            {name: free_name(name, taken) for name in self.columns if name in customers.columns}
        )
        frame = customers.frame.assign(**dict(zip(self.columns, shares.round(6).T + 0.0)))
        return self.titled(replace(customers, frame=frame))


def fit_mix(customers: Customers, basket: Basket) -> Mix:
    if basket.column in customers.plan.roles.essential.used and basket.column not in customers.plan.sums:
        raise SegmentationError(f"{quoted(basket.column)} holds no categories.", "Choose a column that does.", "mix")
    spend = basket.spend.maximum(0).sum(axis=0)
    shares = dict(zip(basket.values, spend / (spend.sum() or 1)))
    values = sorted((value for value in shares if value != BLANK), key=lambda value: (-round(shares[value], 9), value))
    values = [value for value in values[:MOST_VALUES] if shares[value] >= _LEAST_SHARE]
    covered = sum(shares[value] for value in values)
    if len(values) < 2 or covered < 0.4:
        problem = (
            f"has {count(len(shares), 'value')}, and the {MOST_VALUES} largest hold {percent(covered)} of the spend"
            if len(shares) > MOST_VALUES
            else "has too few values with spend to tell tastes apart"
        )
        raise SegmentationError(f"{quoted(basket.column)} {problem}.", "Choose a column of categories.", "mix")
    return Mix(column=basket.column, values=values)
