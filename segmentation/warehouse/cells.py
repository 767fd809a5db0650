"""A warehouse table's columns as the cells that `lines_sql` reads: trimmed and typed as a file's are."""

from collections.abc import Mapping

from segmentation.data.lines_sql import marks_of
from segmentation.data.sql import aliased, date, name, text, texts
from segmentation.errors import SegmentationError
from segmentation.reading.column import SPACES
from segmentation.reading.dates import DAY, EARLIEST, EPOCH, EXCEL_EPOCH
from segmentation.reading.vocabulary import MISSING_IDS
from segmentation.schema.plan import Plan

_SPACES = text(SPACES.replace("\0", ""))


def cells_ctes(plan: Plan, source: str, more: Mapping[str, str]) -> list[str]:
    """Ends in `cells`, with the `more` cells too. `source` is a table or a subquery."""
    roles = plan.roles
    if not roles.customer:
        raise SegmentationError(
            "The model was made from a table without a customer ID.", "Fit it on a file that has one."
        )
    if plan.currencies and (plan.rates or plan.only_currency) and not roles.currency:
        raise SegmentationError(
            "The model tells currencies by the signs beside the amounts, which a table of numbers does not have.",
            "Fit it on a file with a currency column.",
        )
    ids = {"customer_id": roles.customer, "order_no": roles.order}
    if roles.email and roles.email != roles.customer:
        ids["email"] = roles.email
    written = {cell: trimmed(plan, column) if column else "CAST(NULL AS VARCHAR)" for cell, column in ids.items()}
    plain = {
        "currency": trimmed(plan, roles.currency) if roles.currency else "CAST(NULL AS VARCHAR)",
        **{cell: trimmed(plan, column) for cell, column in marks_of(plan).items()},
        **{role: number(plan, column) for role, column in roles.figures.items()},
        **({"order_day": day(plan)} if roles.date else {}),
        **more,
    }
    kept = {cell: cell for cell in plain}
    customer = _identifier("customer_id", [*MISSING_IDS, *plan.guests], plan.strips_point_zero)
    if "email" in ids:
        customer = f"COALESCE({customer}, CASE WHEN {_is_email('email')} THEN LOWER(email) END)"
    identified = {"customer_id": customer, "order_no": _identifier("order_no", MISSING_IDS, True)}
    return [
        f"written AS (SELECT {aliased(written | plain)} FROM {source})",
        f"unwrapped AS (SELECT {aliased({cell: unwrapped(cell) for cell in written} | kept)} FROM written)",
        f"identified AS (SELECT {aliased(identified | kept)} FROM unwrapped)",
        "cells AS (SELECT *, customer_id AS customer_text, FALSE AS bad_date, FALSE AS bad_figure, "
        "FALSE AS superseded FROM identified)",
    ]


def column_name(plan: Plan, column: str) -> str:
    return name(plan.headers.get(column, column))


def trimmed(plan: Plan, column: str) -> str:
    return f"NULLIF(TRIM(CAST({column_name(plan, column)} AS VARCHAR), {_SPACES}), '')"


def number(plan: Plan, column: str) -> str:
    """NaN and infinity are blanks. They fail this test in every engine."""
    if column in plan.sums:
        parts = [number(plan, part) for part in plan.sums[column]]
        total = " + ".join(f"COALESCE({part}, 0)" for part in parts)
        return f"CASE WHEN COALESCE({', '.join(parts)}, NULL) IS NOT NULL THEN {total} END"
    value = f"CAST({column_name(plan, column)} AS DOUBLE)"
    return f"CASE WHEN ABS({value}) < 1e100 THEN {value} END"


def moment(plan: Plan) -> str:
    """For putting rows in order."""
    return column_name(plan, str(plan.roles.date))


def day(plan: Plan) -> str:
    value = (
        _numbered_day(trimmed(plan, str(plan.roles.date)))
        if plan.dates_are_numbers
        else f"CAST({moment(plan)} AS DATE)"
    )
    return f"CASE WHEN {value} >= {date(EARLIEST)} THEN NULLIF({value}, {date(EPOCH)}) END"


def unwrapped(cell: str) -> str:
    """Without `="…"` or a leading apostrophe, and with ordinary spaces."""
    bare = (
        f"CASE WHEN {cell} LIKE '''%' THEN NULLIF(TRIM(SUBSTRING({cell}, 2), {_SPACES}), '') "
        f"WHEN {cell} LIKE '=\"%\"' THEN NULLIF(TRIM(SUBSTRING({cell}, 3, LENGTH({cell}) - 3), {_SPACES}), '') "
        f"ELSE {cell} END"
    )
    return f"REPLACE({bare}, '\u00a0', ' ')"


def _identifier(cell: str, blanks: list[str], strips_point_zero: bool) -> str:
    cases = [f"WHEN {cell} IN {texts(blanks)} THEN NULL", f"WHEN {_is_email(cell)} THEN LOWER({cell})"]
    # Spark writes a floating-point 12345678 as 1.2345678E7.
    whole = f"CAST(CAST(CAST({cell} AS DOUBLE) AS BIGINT) AS VARCHAR)" + ("" if strips_point_zero else " || '.0'")
    cases.append(f"WHEN {cell} LIKE '_.%E%' AND REGEXP_MATCHES({cell}, '^[0-9][.][0-9]+E([7-9]|1[0-5])$') THEN {whole}")
    if strips_point_zero:
        cases.append(
            f"WHEN {cell} LIKE '%.0' AND REGEXP_MATCHES({cell}, '^[0-9]+[.]0$') "
            f"THEN SUBSTRING({cell}, 1, LENGTH({cell}) - 2)"
        )
    return f"CASE {' '.join(cases)} ELSE {cell} END"


def _is_email(cell: str) -> str:
    return f"({cell} LIKE '%_@_%' AND {cell} NOT LIKE '% %' AND {cell} NOT LIKE '%@%@%')"


def _numbered_day(cell: str) -> str:
    """20240331, an Excel serial or Unix time, told apart by their digits. The table may hold true dates instead."""

    def after_epoch(days: str) -> str:
        return f"CAST({date(EPOCH)} + CAST(FLOOR({days}) AS INT) AS DATE)"

    count = f"CAST({cell} AS DOUBLE)"
    iso = f"SUBSTRING({cell}, 1, 4) || '-' || SUBSTRING({cell}, 5, 2) || '-' || SUBSTRING({cell}, 7, 2)"
    readings = {
        "{8}": f"CAST({iso} AS DATE)",
        "{5}": after_epoch(f"{count} - {EXCEL_EPOCH}"),
        "{9,10}": after_epoch(f"{count} / {DAY}"),
        **{f"{{{10 + zeros}}}": after_epoch(f"{count} / {DAY}e{zeros}") for zeros in (3, 6, 9)},
    }
    cases = [
        f"WHEN REGEXP_MATCHES({cell}, '^[0-9]{digits}([.][0-9]+)?$') THEN {value}" for digits, value in readings.items()
    ]
    return (
        f"CASE WHEN {cell} IN ('0', '0.0') THEN NULL {' '.join(cases)} ELSE CAST(SUBSTRING({cell}, 1, 10) AS DATE) END"
    )
