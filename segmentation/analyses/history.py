"""Today's segments, applied to the customers as they were on earlier days."""

import datetime as dt
from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from segmentation.data.columns import order_measures
from segmentation.data.labels import labelled
from segmentation.model.model import Model
from segmentation.model.scoring import place, under_saved_names
from segmentation.model.segmentation import Placed, Segmentation
from segmentation.presentation.charts import (
    LEGEND_ABOVE,
    Chart,
    figure,
    plain,
    titled,
)
from segmentation.recipe import Recipe
from segmentation.study.study import Study, remembered
from segmentation.wording import count, day, quoted


def placed_on(study: Study, recipe: Recipe, dates: Sequence[dt.date], details: bool = True) -> Iterator[Placed]:
    """Without `details`, the customers have only the columns that the model needs."""
    model, log = study.segmentation(recipe).model, study.data.order_log(recipe.reading)
    needs_details = details or any(column not in order_measures(log.plan) for column in model.needs)
    for customers in log.customers_at([(date, model.plan.window_start(date)) for date in dates], needs_details):
        matched = labelled(under_saved_names(customers, model, recipe.reading.columns), recipe.wording)
        yield place(model, matched, study.basket_for(model, recipe.reading, customers))


@remembered("Placing customers month by month", Study.partition_key)
def month_by_month(study: Study, recipe: Recipe, months: int = 12) -> pd.DataFrame:
    """Customers per segment (columns) at each month's end, and on the as-of date."""
    as_of, segments = study.customers(recipe.reading).as_of, len(study.segmentation(recipe).model.segments)
    assert as_of
    ends = pd.date_range(study.data.order_log(recipe.reading).first_day, as_of - dt.timedelta(1), freq="ME")
    dates, sizes = [*(end.date() for end in ends), as_of][-months:], []
    for placed in placed_on(study, recipe, dates, details=False):
        sizes.append(np.bincount(placed.labels, minlength=segments + 1)[1:])
        study.cache.progress(len(sizes) / len(dates), "Placing customers month by month")
    return pd.DataFrame(sizes, dates, range(1, segments + 1))


def monthly_sizes(sizes: pd.DataFrame, model: Model) -> Chart:
    months = [day(date) for date in sizes.index]
    traces = [
        {
            "type": "bar",
            "x": months,
            "y": sizes[s.number].tolist(),
            "name": plain(s.name, 48, 1),
            "marker": {"color": s.colour},
            "hoverlabel": {"namelength": -1},
            "hovertemplate": "%{y:,}",
        }
        for s in model.segments
    ]
    grown = (sizes.iloc[-1] - sizes.iloc[0]).idxmax()
    caption = (
        f"{quoted(model.names[grown])} grew most, from {sizes[grown].iloc[0]:,} to "
        f"{count(sizes[grown].iloc[-1], 'customer')}. "
        "Early months rest on less history, so their customers look newer and smaller."
    )
    drawn = figure(
        traces,
        460,
        barmode="stack",
        showlegend=True,
        legend=LEGEND_ABOVE,
        xaxis={"type": "category"},
        yaxis=titled("Customers", tickformat=","),
    )
    return Chart("Segment sizes, month by month", caption, drawn)


def match_table(segmentation: Segmentation) -> pd.DataFrame:
    """Which saved segment each refitted one continues."""
    matches, rows = {match.segment: match for match in segmentation.matches}, list[tuple[object, ...]]()
    for segment in segmentation.model.segments:
        if match := matches.get(segment.number):
            carried = "Name and colour" if match.keeps_name else "Colour; the name no longer fits"
            rows.append((segment.title, match.saved_name, 100 * match.overlap, carried))
        else:
            rows.append((segment.title, "None", None, ""))
    return pd.DataFrame(rows, columns=["Now", "Continues", "Overlap", "Carried over"])
