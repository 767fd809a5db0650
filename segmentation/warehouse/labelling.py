"""A model's learned numbers as one query: customer_id, segment, segment_name."""

import datetime as dt
import math
from collections.abc import Mapping

import numpy as np

from segmentation.clustering.placement import Centres, Grid, tie_margin
from segmentation.data.columns import FORECASTS
from segmentation.data.sql import aliased, double, name, text
from segmentation.errors import Choice, Question, SegmentationError
from segmentation.explain.rules import rules_of
from segmentation.features.reshape import Step
from segmentation.features.space import Input
from segmentation.model.model import NO_PURCHASE, SET_ASIDE, Model
from segmentation.model.scoring import saved_names
from segmentation.recipe import Reading, Recipe
from segmentation.study.study import Study
from segmentation.warehouse.source import source_customers
from segmentation.warehouse.syntax import in_dialect, table_name
from segmentation.warehouse.table import WarehouseTable
from segmentation.wording import percent


def labelling_query(
    model: Model, dialect: str, table: str, as_of: dt.date | None, use_rules: bool = False, outlook: bool = False
) -> str:
    return in_dialect(labelling_sql(model, table_name(table), as_of, use_rules, outlook), dialect)


def query_for_file(study: Study, recipe: Recipe, dialect: str, table: str) -> str:
    """Over a table with the columns of the study's file, which need not be those that a saved model was made from."""
    customers, reading = study.data.customers(recipe.reading), recipe.reading
    names = saved_names(customers, study.saved, reading.columns) if study.saved else {}
    model = study.segmentation(recipe).model.model_copy(update={"plan": customers.plan})
    in_file = {known: column for column, known in names.items()}
    return in_dialect(labelling_sql(model, table_name(table), reading.as_of, in_file=in_file), dialect)


def label_table(
    model: Model, table: WarehouseTable, into: str, replace: bool, as_of: dt.date | None, use_rules: bool
) -> None:
    shorter, longer = sorted((table_name(each).casefold() for each in (table.name, into)), key=len)
    if f".{longer}".endswith(f".{shorter}"):
        raise SegmentationError("The segments would replace the table that they are made from.", "Name another table.")
    plan = table.checked(model.plan.needed_for(model.needs), Reading())
    query = labelling_sql(
        model.model_copy(update={"plan": plan}), table.source, as_of or table.last_day(plan), use_rules
    )
    table.engine.write(query, into, replace)


def labelling_sql(
    model: Model,
    source: str,
    as_of: dt.date | None = None,
    use_rules: bool = False,
    outlook: bool = False,
    in_file: Mapping[str, str] | None = None,
) -> str:
    """In DuckDB's dialect, over a table or a subquery.

    `use_rules` swaps the method for the tree's rules, which only approximate it. `outlook` adds the forecast.
    `in_file` has the model's columns that the source calls something else.
    """
    if model.mix:
        raise SegmentationError(
            "Segments by what customers buy cannot be written as SQL.", "Score a file with this model instead."
        )
    by_rules = use_rules or model.recipe.shaping.use_rules
    columns = list(dict.fromkeys([*model.needs, *filter(None, [model.rfm.frequency])]))
    ctes = source_customers(model.plan, source, as_of, columns, in_file)
    if outlook and not model.outlook:
        raise SegmentationError("This model holds no forecast.", "Fit it again on an order log with enough history.")
    described, inputs = "described", model.rule_inputs
    if model.outlook and (outlook or FORECASTS.keys() & model.columns):
        ctes, described = [*ctes, *model.outlook.forecast.ctes("described")], "foreseen"
    # What every step hands on.
    passed = ", ".join(["customer_id", *(f"{column} AS kept_{column}" for column in FORECASTS if outlook)])
    kept = ", ".join(["customer_id", *(f"kept_{column}" for column in FORECASTS if outlook)])
    forecasts = "".join(f", kept_{column} AS {column}" for column in FORECASTS if outlook)
    aliases = [name(each.column) if each.category is None else f"is_{place}" for place, each in enumerate(inputs)]
    apart = [f"WHEN {name(str(model.rfm.frequency))} = 0 THEN {NO_PURCHASE}"] if model.sets_non_buyers_apart else []
    if model.space.sets_missing_aside and model.space.numeric_columns:
        apart.append(
            f"WHEN {' OR '.join(f'{name(column)} IS NULL' for column in model.space.numeric_columns)} THEN {SET_ASIDE}"
        )
    apart += [f"WHEN {name(model.vip.column)} > {double(model.vip.above)} THEN 1"] if model.vip else []
    steps = [
        f"""features AS (
  /* Blanks take the median from the fit. `fixed_place` is set for customers whom the method does not place. */
  SELECT {passed}, {f"CASE {' '.join(apart)} END" if apart else "CAST(NULL AS INT)"} AS fixed_place,
    {", ".join(f"{_value(each)} AS {alias}" for each, alias in zip(inputs, aliases))}
  FROM {described})"""
    ]
    if by_rules:
        place, last = _rules(model, aliases), "features"
    elif isinstance(model.placement, Grid):
        place, last = _grid(model, model.placement), "features"
    elif isinstance(model.placement, Centres):
        place, last = _nearest(model, model.placement, aliases, kept, steps), "nearest"
    else:
        raise Question(
            "DBSCAN places a customer by searching thousands of core customers, which one SQL query cannot express.",
            f"Export the tree's rules, which agree for {percent(model.baseline.rule_agreement)} of placed customers.",
            Choice("Use the rules as the segments", {"use_rules": True}),
        )
    names = " ".join(f"WHEN {number} THEN {text(title)}" for number, title in model.names.items())
    steps.append(f"placed AS (SELECT {kept}, COALESCE(fixed_place, {place}) AS place FROM {last})")
    agreement = (
        f" The rules match the fitted segments for {percent(model.baseline.rule_agreement)} of customers."
        if use_rules
        else ""
    )
    return f"""/* Customer segments, from a saved model. Segment 0 is no segment; its name says why.{agreement} */
WITH {", ".join([*ctes, *steps])}
SELECT customer_id, GREATEST(place, 0) AS segment, CASE place {names} END AS segment_name{forecasts} FROM placed"""


def _value(each: Input) -> str:
    if each.category is None:
        return f"COALESCE(CAST({name(each.column)} AS DOUBLE), {double(each.fill)})"
    value = text(each.category) if isinstance(each.category, str) else double(each.category)
    return f"CAST(CASE WHEN {name(each.column)} = {value} THEN 1 ELSE 0 END AS DOUBLE)"


def _step(step: Step, value: str) -> str:
    value = value if step.low is None else f"GREATEST({value}, {double(step.low)})"
    value = value if step.high is None else f"LEAST({value}, {double(step.high)})"
    if step.skew == "log":
        value = f"LN(1 + GREATEST({value} + {double(step.shift)}, 0) / {double(step.unit)})"
    elif step.skew == "root":
        value = f"SQRT(GREATEST({value}, 0))"
    elif step.knots:
        pieces = [
            (
                f"WHEN {value} < {double(x1)} THEN {double((y1 - y0) / (x1 - x0))} * ({value} "
                f"- {double(x0)}) + {double(y0)}"
            )
            for (x0, y0), (x1, y1) in zip(step.knots, step.knots[1:])
        ]
        value = (
            f"CASE WHEN {value} <= {double(step.knots[0][0])} THEN {double(step.knots[0][1])} "
            f"{' '.join(pieces)} ELSE {double(step.knots[-1][1])} END"
        )
    return f"({value} - {double(step.offset)}) * {double(step.factor)}"


def _nearest(model: Model, rule: Centres, aliases: list[str], kept: str, steps: list[str]) -> str:
    def step(title: str, comment: str, source: str, cells: dict[str, str]) -> str:
        steps.append(f"{title} AS (/* {comment} */ SELECT {kept}, fixed_place, {aliased(cells)} FROM {source})")
        return title

    space, centres = model.space, np.array(rule.centres)
    cells = {f"x{i}": _step(each.step, alias) for i, (each, alias) in enumerate(zip(space.inputs, aliases))}
    last = step("scaled", "Skew handling and scaling, with the numbers learned at the fit.", "features", cells)
    if space.components:
        sums = [" + ".join(f"x{i} * {double(weight)}" for i, weight in enumerate(c.weights)) for c in space.components]
        last = step("components", "The features, combined.", last, {f"c{i}": value for i, value in enumerate(sums)})
        last = step(
            "points",
            "The components, reshaped.",
            last,
            {f"x{i}": _step(c.step, f"c{i}") for i, c in enumerate(space.components)},
        )
    squares = {
        f"d{j}": " + ".join(f"(x{i} - {double(c)}) * (x{i} - {double(c)})" for i, c in enumerate(centre))
        for j, centre in enumerate(centres)
    }
    step("distances", "The squared distance to each centre.", last, squares)
    least = f"LEAST({', '.join(squares)})" if len(squares) > 1 else "d0"
    steps.append(
        f"nearest AS (/* Of equally near centres, the first wins. */ SELECT *, {least} + "
        f"{double(tie_margin(centres))} AS reach FROM distances)"
    )
    cases = (f"WHEN d{j} <= reach THEN {model.segment_of_group[group]}" for j, group in enumerate(rule.groups))
    return f"CASE {' '.join(cases)} END"


def _grid(model: Model, grid: Grid) -> str:
    def passed(column: str | None, sign: str, cuts: tuple[float, ...]) -> str:
        return " + ".join(f"CASE WHEN {name(str(column))} {sign} {double(cut)} THEN 1 ELSE 0 END" for cut in cuts)

    value = f"{passed(model.rfm.frequency, '>=', grid.frequency)} + {passed(model.rfm.monetary, '>=', grid.monetary)}"
    cell = f"5 * ({passed(model.rfm.recency, '<=', grid.recency)}) + CAST(FLOOR(({value}) / 2.0) AS INT)"
    return (
        f"CASE {cell} "
        f"{' '.join(f'WHEN {at} THEN {model.segment_of_group[group]}' for at, group in enumerate(grid.groups))} "
        "END"
    )


def _rules(model: Model, aliases: list[str]) -> str:
    def plain(value: float) -> str:
        return str(int(value)) if value % 1 == 0 and abs(value) < 1e15 else double(value)

    cases = []
    for rule in sorted(rules_of(model.tree), key=lambda rule: rule.segment):
        tests = [
            f"{aliases[place]} {sign} {plain(end)}"
            for place, ends in rule.ranges.items()
            for sign, end in zip((">", "<="), ends)
            if math.isfinite(end)
        ]
        cases.append(f"WHEN {' AND '.join(tests) or 'TRUE'} THEN {rule.segment}")
    return f"CASE {' '.join(cases)} END"
